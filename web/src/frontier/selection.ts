import type { Curve, Group, Point, Report } from "../data/report";
import { curveStyle, type CurveStyle } from "./marks";

export type Tokens = "total" | "output";

/** Which of a point's rates is on the y axis. */
export interface Throughput {
  tokens: Tokens;
  perGpu: boolean;
  key: `${Tokens}_tokens_per_s${"" | "_per_gpu"}`;
  unit: string;
}

export interface DrawnCurve extends Curve {
  style: CurveStyle;
  line: Point[];
  /** Those that no repeat has superseded. They are marked, but not joined. */
  invalid: Point[];
}

/** One group of the report, with its ids resolved. */
export interface Selection {
  group: Group;
  points: Point[];
  curves: DrawnCurve[];
  frontier: Point[];
}

export function throughputOf(tokens: Tokens, perGpu: boolean): Throughput {
  return perGpu
    ? { tokens, perGpu, key: `${tokens}_tokens_per_s_per_gpu`, unit: `${tokens} tokens/s per GPU` }
    : { tokens, perGpu, key: `${tokens}_tokens_per_s`, unit: `${tokens} tokens/s` };
}

export function newest(points: Point[]): Point | undefined {
  return points.reduce<Point | undefined>((a, b) => (a && a.point_id > b.point_id ? a : b), undefined);
}

/** A link names its group by one of its points: group ids shift as results arrive, and point ids never do. */
export function groupFor(report: Report, pointId: string | null): Group | undefined {
  const point = report.points.find((each) => String(each.point_id) === pointId) ?? newest(report.points);
  return point && report.groups[point.group_id];
}

export function select(report: Report, group: Group): Selection {
  const points = report.points.filter((point) => point.group_id === group.id);
  const byId = new Map(points.map((point) => [point.point_id, point]));
  const resolve = (ids: number[]) => ids.flatMap((id) => byId.get(id) ?? []);
  const invalid = points.filter((point) => !point.verdict.valid && point.superseded_by === null);
  const curves = report.curves
    .filter((curve) => curve.group_id === group.id)
    .map((curve, place) => ({
      ...curve,
      style: curveStyle(place),
      line: resolve(curve.point_ids),
      invalid: invalid.filter((point) => point.curve_id === curve.id),
    }));
  return { group, points, curves, frontier: resolve(group.frontier_point_ids) };
}

/** A point's x and y, unless it lacks one. */
export function position(point: Point, throughput: Throughput): [number, number] | null {
  const [x, y] = [point.interactivity_tokens_per_s, point[throughput.key]];
  return x === null || y === null ? null : [x, y];
}
