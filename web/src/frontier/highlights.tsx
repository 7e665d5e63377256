import type { Figure, Point } from "../data/report";
import { counted, formatCount, formatFigure } from "../ui/format";
import { Words } from "../ui/words";
import type { Selection, Throughput } from "./selection";

function Tile({ title, value, unit, detail }: { title: string; value: string; unit: string; detail: string }) {
  return (
    <div class="panel tile">
      <dt>{title}</dt>
      <dd class="value">
        <strong>{value}</strong> {unit}
      </dd>
      <dd class="detail">
        <Words text={detail} />
      </dd>
    </div>
  );
}

function highest(points: Point[], figure: (point: Point) => Figure) {
  const [best] = points
    .flatMap((point) => {
      const value = figure(point);
      return value === null ? [] : [{ point, value }];
    })
    .sort((a, b) => b.value - a.value);
  if (!best) return { value: formatFigure(null), detail: "No valid point on the chart" };
  return { value: formatFigure(best.value), detail: `${best.point.pressure_label} · ${best.point.curve_label}` };
}

export function Highlights({ selection, throughput }: { selection: Selection; throughput: Throughput }) {
  const drawn = selection.curves.flatMap((curve) => curve.line);
  const current = selection.points.filter((point) => point.superseded_by === null);
  const valid = current.filter((point) => point.verdict.valid);
  return (
    <dl class="tiles">
      <Tile title="Peak throughput" unit={throughput.unit} {...highest(drawn, (point) => point[throughput.key])} />
      <Tile
        title="Best interactivity"
        unit="tokens/s per user"
        {...highest(drawn, (point) => point.interactivity_tokens_per_s)}
      />
      <Tile
        title="Valid points"
        value={formatCount(valid.length)}
        unit={`of ${formatCount(current.length)}`}
        detail={`${counted(selection.curves.length, "curve")} · ${formatCount(selection.frontier.length)} on the frontier`}
      />
    </dl>
  );
}
