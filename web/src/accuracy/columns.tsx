import type { Score } from "../ci/answers";
import { changeColumns } from "../ci/change";
import { known } from "../ci/lists";
import { speculationOf } from "../ci/names";
import { originColumns } from "../ci/origin";
import { dash, formatCount, formatFixed, formatShare } from "../ui/format";
import { t } from "../ui/language";
import type { Column } from "../ui/table";

export const scoreSetup = (row: Score) =>
  known([
    row.case,
    row.precision,
    speculationOf(row),
    row.layout_label,
    row.concurrency !== null && `c${row.concurrency}`,
  ]);

const share = (key: "score" | "strict_score" | "baseline" | "threshold", title: string): Column<Score> => ({
  key,
  title,
  value: (row) => row[key],
  show: (row) => formatFixed(row[key], 4),
});

function margin({ margin: amount }: Score) {
  const text = formatFixed(amount, 4, true);
  return amount !== null && amount < 0 ? <span class="ci-below">✕ {text}</span> : text;
}

export const scoreColumns: Column<Score>[] = [
  { key: "backend", title: t("Backend", "后端"), text: true, value: (row) => row.engine },
  { key: "model", title: t("Model", "模型"), text: true, value: (row) => row.model },
  { key: "task", title: t("Task", "任务"), text: true, value: (row) => row.task },

  share("score", t("Score", "得分")),
  share("threshold", t("Threshold", "阈值")),
  { key: "margin", title: t("Margin", "余量"), value: (row) => row.margin, show: margin },
  {
    key: "setup",
    title: t("Setup", "配置"),
    text: true,
    value: (row) => scoreSetup(row) || null,
    show: (row) => <small class="ci-setup">{scoreSetup(row) || dash}</small>,
  },
  ...changeColumns(""),
  share("strict_score", t("Strict match", "严格匹配")),
  share("baseline", t("Baseline", "基线")),
  {
    key: "of_baseline_pct",
    title: t("Of baseline", "占基线"),
    unit: "%",
    value: (row) => row.of_baseline_pct,
    show: (row) => formatFixed(row.of_baseline_pct, 1),
  },

  { key: "few_shot", title: "Few-shot", value: (row) => row.few_shot, show: (row) => formatCount(row.few_shot) },
  {
    key: "resolved",
    title: t("Resolved / total", "解决 / 总数"),
    value: (row) => row.resolved,
    show: (row) => (row.total === null ? dash : `${formatCount(row.resolved)} / ${formatCount(row.total)}`),
  },
  { key: "total", title: "", csvOnly: true, value: (row) => row.total },
  {
    key: "draft_acceptance",
    title: t("Draft acceptance", "草稿接受率"),
    value: (row) => row.draft_acceptance,
    show: (row) => formatShare(row.draft_acceptance),
  },
  ...originColumns,
  { key: "hardware", title: "", csvOnly: true, value: (row) => row.hardware },
  { key: "simulated", title: "", csvOnly: true, value: (row) => row.simulated },
];
