import { findingText } from "../point/finding-words";
import { Badge } from "../ui/controls";
import { formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { ViewLink } from "../ui/link";
import { told, toldLabel } from "../ui/told";
import type { LiveCase, LivePoint, LiveRun } from "./use-live";
import { activityText, standings, timeLeftText } from "./words";

export function Standing({ of }: { of: keyof typeof standings }) {
  return <Badge tone={standings[of].tone}>{standings[of].label}</Badge>;
}

function LandedPoint({ point }: { point: LivePoint }) {
  const [total, each] = [formatFigure(point.output_tokens_per_s), formatFigure(point.interactivity_tokens_per_s)];
  return (
    <li>
      <ViewLink view="point" with={{ point: String(point.point_id), study: null }}>
        {toldLabel(point.pressure_label)}
      </ViewLink>{" "}
      {point.valid
        ? t(`${total} output tokens/s, ${each} per user`, `输出 ${total} token/s，每用户 ${each}`)
        : `${t("invalid", "无效")}: ${point.reasons.map(findingText).join("; ")}`}
    </li>
  );
}

export function CaseProgress({ entry, run }: { entry: LiveCase; run: LiveRun }) {
  const { activity, points, slurm_job: job } = entry;
  const left = run.launcher === "slurm" ? (activity?.time_left_s ?? null) : null;
  const scores = `${entry.scores}/${entry.planned_scores}`;
  const facts = [
    entry.planned_points > 0 && `${points.length}/${entry.planned_points} ${t("points", "个数据点")}`,
    entry.planned_scores > 0 && `${scores} ${t("scores", "项评测")}`,
    job !== null && t(`job ${job}`, `作业 ${job}`),
    activity !== null && activityText(activity),
    left !== null && timeLeftText(left),
  ];
  return (
    <li data-case={entry.name} data-status={entry.status}>
      <p>
        <Standing of={entry.status} /> <strong>{entry.name}</strong>
        {points.some(({ simulated }) => simulated) && <Badge tone="caution">{t("Simulated", "模拟数据")}</Badge>}
        <span>{facts.filter((fact) => fact !== false).join(" · ")}</span>
      </p>
      {points.length > 0 && (
        <ul class="landed">
          {points.map((point) => (
            <LandedPoint key={point.point_id} point={point} />
          ))}
        </ul>
      )}
      {entry.error !== null && <p class="why">{told(entry.error)}</p>}
      {entry.log_tail.length > 0 && (
        <figure>
          <figcaption>
            {entry.log}{" "}
            {typeof entry.log_file_id === "number" && (
              <ViewLink view="runs" with={{ run: run.run_id, tab: "logs", log: String(entry.log_file_id) }}>
                {t("Open the log", "打开日志")}
              </ViewLink>
            )}
          </figcaption>
          <pre>{entry.log_tail.join("\n")}</pre>
        </figure>
      )}
    </li>
  );
}
