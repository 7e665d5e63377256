import { ChartPanel } from "../chart/chart-panel";
import { amountText, intervalText, VerdictBadge, type Amounts, type Verdict } from "../ci/verdict";
import type { Figure } from "../data/figure";
import { t } from "../ui/language";
import { csvRows, DataTable, type Column } from "../ui/table";
import { figureName } from "./compare-words";

export interface Moved extends Amounts {
  key: string;
  baseline: Figure;
  value: Figure;
  confidence?: number;
  noise?: "repeats" | "items" | "assumed";
  verdict?: Verdict | null;
}

export interface Comparison {
  verdict: Verdict | null;
  baseline: { point_ids: number[] } | null;
  candidate: { point_ids: number[] } | null;
  not_comparable: string[];
  assumed_noise_pct: number;
  figures: Moved[];
}

interface Props {
  ids: readonly [baseline: number, point: number];
  comparison: Comparison;
  /** Of the two points alone, for when one is invalid. */
  plain: Moved[];
  /** Why no verdict is given. */
  obstacles: string[];
  json: () => unknown;
}

export const pointTitle = (id: number) => t(`Point ${id}`, `数据点 ${id}`);

export function VerdictLine({ comparison: { verdict, figures } }: { comparison: Comparison }) {
  const deciding = figures.find((figure) => figure.verdict === verdict);
  if (verdict === null || !deciding) return null;
  return (
    <p class="panel verdict-line" data-verdict={verdict}>
      <VerdictBadge verdict={verdict} />
      <strong>
        {figureName(deciding.key)} {amountText(deciding)}
      </strong>
      <span>{intervalText(deciding)}</span>
    </p>
  );
}

function noiseNote({ figures, assumed_noise_pct: assumed }: Comparison): string {
  if (figures.length === 0) return "";
  return figures.some(({ noise }) => noise === "assumed")
    ? t(
        `So few results cannot show the noise between runs, so ${assumed}% is assumed for throughput. --repeats measures it.`,
        `结果太少，无法体现运行之间的噪声，因此假定吞吐量的噪声为 ${assumed}%。可用 --repeats 实测。`,
      )
    : t("The intervals come from the repeats.", "置信区间来自重复测量。");
}

export function ComparedFigures({ ids, comparison, plain, obstacles, json }: Props) {
  const judged = obstacles.length === 0;
  const rows = comparison.figures.length > 0 ? comparison.figures : plain;
  const lists = [comparison.baseline, comparison.candidate].map((side) => side?.point_ids ?? []);
  const side = (key: "baseline" | "value", place: 0 | 1): Column<Moved> => {
    const count = rows === plain ? 1 : (lists[place]?.length ?? 1);
    return {
      key: `point_${ids[place]}`,
      title: pointTitle(ids[place]),
      unit: count > 1 ? t(`mean of ${count} repeats`, `${count} 次重复的均值`) : undefined,
      value: (row) => row[key],
    };
  };
  const columns: Column<Moved>[] = [
    {
      key: "figure",
      title: t("Figure", "指标"),
      text: true,
      value: (row) => row.key,
      show: (row) => <span class="prose">{figureName(row.key)}</span>,
    },
    side("baseline", 0),
    side("value", 1),
    { key: "change_pct", title: t("Change", "变化"), value: (row) => row.change_pct, show: (row) => amountText(row) },
    { key: "low_pct", title: t("Interval", "置信区间"), value: (row) => row.low_pct, show: intervalText },
    { key: "high_pct", title: "", value: (row) => row.high_pct, csvOnly: true },
    { key: "confidence", title: "", value: (row) => row.confidence, csvOnly: true },
    {
      key: "verdict",
      title: t("Verdict", "结论"),
      text: true,
      value: (row) => (judged ? row.verdict : null),
      show: ({ verdict }) => judged && verdict && <VerdictBadge verdict={verdict} />,
    },
  ];
  const title = t("What moved", "指标变化");
  const command = `wattmark compare ${lists.map((list) => `point:${list.join()}`).join(" ")}`;
  const caption = [
    noiseNote(comparison),
    ...obstacles,
    rows === plain
      ? ""
      : t(
          `Intervals are 95%, and wider for the figures with a verdict, as in: ${command}`,
          `置信度为 95%，带结论的指标区间更宽，与以下命令一致：${command}`,
        ),
  ];
  return (
    <ChartPanel
      title={title}
      caption={caption.join(" ")}
      picture={false}
      csv={() => csvRows(columns, rows)}
      json={json}
    >
      <DataTable label={title} columns={columns} rows={rows} rowKey={(row) => row.key} />
    </ChartPanel>
  );
}
