import type { Distribution, Point } from "../data/report";
import { Badge } from "../ui/controls";
import { counted, formatCount, formatFigure, formatTime } from "../ui/format";
import { Words } from "../ui/words";
import { Mark, type CurveStyle } from "./marks";
import type { Throughput } from "./selection";
import { Findings, Standing } from "./standing";

function spread(latency: Distribution | null): string {
  return latency ? `${formatFigure(latency.p50)} / ${formatFigure(latency.p99)} ms` : formatFigure(null);
}

export function deploymentText({ engine, precision, hardware, gpus }: Point): string {
  const parts = [engine, precision, hardware, gpus === null ? null : counted(gpus, "GPU")];
  return parts.filter((part) => part !== null).join(" · ");
}

export function PointCard({ point, mark, throughput }: { point: Point; mark: CurveStyle; throughput: Throughput }) {
  const rows = [
    ["Throughput", `${formatFigure(point[throughput.key])} ${throughput.unit}`],
    ["Interactivity", `${formatFigure(point.interactivity_tokens_per_s)} tokens/s per user`],
    ["TTFT p50 / p99", spread(point.ttft_ms)],
    ["TPOT p50 / p99", spread(point.tpot_ms)],
    ["Completed", `${formatCount(point.requests.completed)} of ${counted(point.requests.sent, "request")}`],
  ];
  const { reasons, warnings } = point.verdict;
  return (
    <div class="card" role="tooltip">
      <h3>
        <Mark {...mark} />
        <Words text={point.curve_label} />
      </h3>
      <p class="badges">
        {point.pressure_label}
        <Standing point={point} />
        {point.simulated && <Badge tone="caution">Simulated</Badge>}
      </p>
      <dl>
        {rows.map(([name, value]) => (
          <>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
      </dl>
      <Findings entries={reasons} tone="bad" />
      <p class="origin">
        {deploymentText(point)}
        <br />
        {formatTime(point.started_at)}
        {warnings.length > 0 && ` · ${counted(warnings.length, "warning")} in the table`}
      </p>
    </div>
  );
}
