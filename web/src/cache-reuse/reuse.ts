import type { Figure } from "../data/figure";
import type { Plan, PointFacts, SeriesFacts } from "../planner/plan";
import { t } from "../ui/language";

export interface ReusePoint extends PointFacts {
  offload: string | null;
  status: "measured" | "combined" | "unmeasured";
  gpu_share: Figure;
  host_share: Figure;
  recomputed_share: Figure;
  theoretical_hit_rate: Figure;
}

export interface ReuseSeries extends SeriesFacts {
  reason: string | null;
  points: ReusePoint[];
}

export type ReusePlan = Plan<unknown, { series: ReuseSeries[] }>;

/** One bar. */
export interface ReuseRow extends ReusePoint {
  series: string;
  /** The overlay's name, or null if it is official. */
  overlay: string | null;
  /** Bars of one slot have one place within each load. */
  slot: string;
}

export interface Tier {
  id: string;
  label: string;
  color: string;
  share: (point: ReusePoint) => Figure;
}

const apart = (key: "gpu_share" | "host_share") => (point: ReusePoint) =>
  point.status === "measured" ? point[key] : null;

export const tiers: Tier[] = [
  { id: "gpu", label: t("GPU memory", "GPU 显存"), color: "--series-0", share: apart("gpu_share") },
  { id: "host", label: t("Host tier", "主机层"), color: "--series-2", share: apart("host_share") },
  {
    id: "combined",
    label: t("Cached, tiers combined", "已缓存（各层合计）"),
    color: "--series-3",
    share: (point) => (point.status === "combined" ? point.gpu_share : null),
  },
  {
    id: "recomputed",
    label: t("Recomputed", "重新计算"),
    color: "--series-1",
    share: (point) => point.recomputed_share,
  },
];

export const unmeasured = t("unmeasured", "未测量");
export const loadOf = (point: ReusePoint) =>
  point.concurrency === null ? point.pressure_label : String(point.concurrency);

/** A sweep may have several points at one load, with other layouts or offload. Each gets a slot. */
export function rowsOf(series: ReuseSeries, overlay: string | null): ReuseRow[] {
  const loads = series.points.map(loadOf);
  return series.points.map((point, place) => {
    const earlier = loads.slice(0, place).filter((load) => load === loads[place]).length;
    return { ...point, series: series.series, overlay, slot: `${earlier} ${series.series}` };
  });
}
