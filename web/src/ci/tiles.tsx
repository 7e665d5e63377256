import { definitionOf } from "../study/interactivity";
import { dash, formatCount, formatFigure, formatFixed, formatTime } from "../ui/format";
import { t } from "../ui/language";
import { Tile } from "../ui/layout";
import type { Brief, BriefScore, Index, Tally } from "./answers";
import { regressed } from "./change";
import { highest, known } from "./lists";
import { ageOf, modelName, perUser, throughputUnit, workloadName } from "./names";

export type Counts = Pick<Tally<never>, "compared" | "critical" | "warning" | "within_spread">;

type Entry = Pick<Brief, "date" | "valid" | "change">;

function countsOf(entries: readonly Entry[]): Counts {
  const worse = entries.filter(regressed);
  const critical = worse.filter(({ change }) => change?.severity === "critical").length;
  return {
    compared: entries.filter(({ change }) => change !== null).length,
    critical,
    warning: worse.length - critical,
    within_spread: worse.filter(({ change }) => change?.within_spread === true).length,
  };
}

export function RegressionTile({
  compared,
  critical,
  warning,
  within_spread: noisy,
  ...props
}: Counts & { label?: string }) {
  const label = props.label ?? t("Regressions", "退化");
  if (compared === 0)
    return <Tile label={label} value={dash} detail={t("Nothing earlier to compare", "没有可比的历史结果")} />;
  return (
    <Tile
      label={label}
      value={formatCount(critical + warning)}
      unit={`/ ${formatCount(compared)}`}
      detail={
        critical + warning === 0
          ? t("None against the previous results", "与上一次结果相比无退化")
          : t(`${critical} critical, ${noisy} within spread`, `${critical} 项严重，${noisy} 项在波动范围内`)
      }
    />
  );
}

export function AgeTile({ entries }: { entries: readonly Pick<Entry, "date">[] }) {
  const date = highest(entries, (entry) => entry.date)?.date;
  const detail = typeof date === "string" ? formatTime(date) : t("No date recorded", "未记录日期");
  const [, amount, unit] = /^(\d[\d,]*)(.*)/.exec(ageOf(date)) ?? ["", ageOf(date), ""];
  return <Tile label={t("Newest data", "最新数据")} value={amount} unit={unit} detail={detail} />;
}

export function StandingTiles({ entries }: { entries: readonly Entry[] }) {
  return (
    <>
      <Tile
        label={t("Completed cases", "已完成用例")}
        value={entries.length === 0 ? dash : formatCount(entries.filter(({ valid }) => valid).length)}
        unit={entries.length === 0 ? "" : `/ ${formatCount(entries.length)}`}
        detail={t("Whose newest result is valid", "最新结果有效的用例")}
      />
      <RegressionTile {...countsOf(entries)} />
    </>
  );
}

export function GateTile({ gated, below, label }: { gated: number; below: number; label?: string }) {
  return (
    <Tile
      label={label ?? t("Accuracy", "准确率")}
      value={formatCount(gated - below)}
      unit={`/ ${formatCount(gated)}`}
      detail={t("Meet their threshold", "达到阈值")}
    />
  );
}

function AccuracyTile({ scores }: { scores: readonly BriefScore[] }) {
  const margins = scores.flatMap(({ margin }) => margin ?? []);
  if (margins.length > 0) return <GateTile gated={margins.length} below={margins.filter((it) => it < 0).length} />;
  const lowest = highest(scores, ({ score }) => (score === null ? null : -score));
  const detail = lowest ? `${t("Lowest", "最低")}: ${known([lowest.model, lowest.task])}` : t("No scores", "暂无得分");
  return <Tile label={t("Accuracy", "准确率")} value={formatFixed(lowest?.score, 4)} detail={detail} />;
}

/** The header figures of what passes the filters. */
export function HeaderTiles({ results, scores, subject }: Index & { subject: keyof Index }) {
  const valid = results.filter((row) => row.valid);
  const perGpu = valid.length === 0 || valid.some((row) => row.total_tokens_per_s_per_gpu !== null);
  const key = perGpu ? "total_tokens_per_s_per_gpu" : "total_tokens_per_s";
  const peak = highest(valid, (row) => row[key]);
  const fastest = highest(valid, (row) => row.interactivity_tokens_per_s);
  const entries = subject === "results" ? results : scores;
  return (
    <div class="tiles ci-tiles">
      <AgeTile entries={entries} />
      <Tile
        label={t("Peak throughput", "峰值吞吐量")}
        value={formatFigure(peak?.[key])}
        unit={throughputUnit(perGpu)}
        detail={peak && known([modelName(peak.model), workloadName(peak.workload_label)])}
      />
      <Tile
        label={t("Best interactivity", "最佳交互性")}
        value={formatFigure(fastest?.interactivity_tokens_per_s)}
        unit={perUser}
        detail={fastest && known([modelName(fastest.model), definitionOf(fastest.interactivity_basis)])}
      />
      <StandingTiles entries={entries} />
      <AccuracyTile scores={scores} />
    </div>
  );
}
