// What repeats and changes of level add to a history.

import { ChartPanel } from "../chart/chart-panel";
import type { Scales } from "../chart/scale";
import type { Figure } from "../data/figure";
import { figureName } from "../point/compare-words";
import { dash, formatFigure, formatFixed } from "../ui/format";
import { t } from "../ui/language";
import type { Fact } from "../ui/layout";
import { OutsideLink } from "../ui/link";
import { Empty } from "../ui/notices";
import { csvRows, DataTable, type Column } from "../ui/table";
import type { Entry, LevelChange, LevelEdge, Nested } from "./answers";
import { grouped } from "./lists";
import { dayOf } from "./names";
import { amountText, intervalText, VerdictBadge } from "./verdict";
import "./levels.css";

/** `path` is a figure's, such as "e2e_ms.p99". */
export function ofRepeats({ repeats }: Entry, part: "mean" | "low" | "high", path: string): Figure {
  let found: Nested[string] = repeats?.[part];
  for (const key of path.split(".")) found = typeof found === "object" ? found?.[key] : undefined;
  return typeof found === "number" ? found : null;
}

const edgeName = ({ commit, date }: LevelEdge) => commit?.slice(0, 7) ?? dayOf(date);
const edgeLink = (edge: LevelEdge) => <OutsideLink url={edge.commit_url}>{edgeName(edge)}</OutsideLink>;

export function levelFacts(entry: Entry): Fact[] {
  const rate = ofRepeats(entry, "mean", "total_tokens_per_s") === null ? "requests_per_s" : "total_tokens_per_s";
  const part = (name: "mean" | "low" | "high") => formatFigure(ofRepeats(entry, name, rate));
  const count = entry.repeats?.count ?? 1;
  return [
    count > 1 && [
      t(`Mean of ${count} repeats`, `${count} 次重复的均值`),
      `${figureName(rate)} ${part("mean")} (${part("low")} – ${part("high")})`,
    ],
    ...(entry.level_changes ?? []).map((change): Fact => [
      t("New level", "新水平"),
      <span class="ci-change">
        {figureName(change.key)} {amountText(change)} <VerdictBadge verdict={change.verdict} />
      </span>,
    ]),
  ];
}

const labelWidth = 84;

/** A rule before each place on the x axis where a level changed, named by its commit where there is room. */
export function LevelRules({ marks, scales }: { marks: (readonly [x: number, LevelChange])[]; scales: Scales }) {
  const [left, right] = scales.x.range.map((end) => scales.x.pixel(end)) as [number, number];
  const [bottom, top] = scales.y.range.map((end) => scales.y.pixel(end)) as [number, number];
  let free = left;
  const rules = grouped(marks, ([x]) => x)
    .sort(([a], [b]) => a - b)
    .map(([x, here]) => {
      const at = scales.x.pixel(x - 0.5);
      if (at < left || at > right) return null;
      const [, change] = here.find(([, one]) => one.verdict === "worse") ?? here[0];
      const start = Math.min(at, right - labelWidth);
      const named = start >= free;
      if (named) free = start + labelWidth;
      return (
        <g class={`level-rule ${change.verdict}`}>
          <line x1={at} x2={at} y1={top} y2={bottom} />
          {named && (
            <text x={start} y={top - 5}>
              {`${change.verdict === "worse" ? "▼" : "▲"} ${edgeName(change.first)}`}
            </text>
          )}
        </g>
      );
    });
  return <>{rules}</>;
}

type Listed = LevelChange & { series: string };

const level = (key: "before" | "after", title: string): Column<Listed> => ({
  key,
  title,
  value: (row) => row[key],
  show: (row) => (row.change_pct === undefined ? formatFixed(row[key], 4) : formatFigure(row[key])),
});

const forCsv = (key: string, value: Column<Listed>["value"]): Column<Listed> => ({
  key,
  title: key,
  value,
  csvOnly: true,
});

const columns: Column<Listed>[] = [
  {
    key: "date",
    title: t("First seen", "首次出现"),
    unit: "UTC",
    text: true,
    value: (row) => row.first.date,
    show: (row) => dayOf(row.first.date),
  },
  {
    key: "commit",
    title: t("Commit", "提交"),
    text: true,
    value: (row) => row.first.commit,
    show: (row) => (row.first.commit === null ? dash : edgeLink(row.first)),
  },
  { key: "series", title: t("Configuration", "配置"), text: true, value: (row) => row.series },
  {
    key: "figure",
    title: t("Figure", "指标"),
    text: true,
    value: (row) => row.key,
    show: (row) => figureName(row.key),
  },
  level("before", t("Before", "之前")),
  level("after", t("After", "之后")),
  { key: "change_pct", title: t("Change", "变化"), value: (row) => row.change_pct, show: (row) => amountText(row) },
  { key: "low_pct", title: t("Interval", "置信区间"), unit: "95%", value: (row) => row.low_pct, show: intervalText },
  forCsv("high_pct", (row) => row.high_pct),
  {
    key: "verdict",
    title: t("Verdict", "结论"),
    text: true,
    value: (row) => row.verdict,
    show: (row) => (
      <span class="ci-change">
        <VerdictBadge verdict={row.verdict} />
        {row.verdict === "worse" && !row.stands && <small>{t("since mended", "已恢复")}</small>}
      </span>
    ),
  },
  {
    key: "cause_after_commit",
    title: t("Cause lies in", "原因所在范围"),
    text: true,
    value: (row) => row.surely_before.commit,
    show: ({ surely_before: from, surely_after: to }) =>
      from.commit !== null && from.commit === to.commit ? (
        t("no new commit", "没有新提交")
      ) : (
        <>
          {edgeLink(from)} … {edgeLink(to)}
        </>
      ),
  },
  forCsv("cause_up_to_commit", (row) => row.surely_after.commit),
];

export function LevelChanges({ lines }: { lines: readonly { label: string; rows: readonly Entry[] }[] }) {
  const rows = lines
    .flatMap(({ label, rows }) =>
      rows.flatMap((row) => row.level_changes ?? []).map((one) => ({ ...one, series: label })),
    )
    .sort((a, b) => (b.first.date ?? "").localeCompare(a.first.date ?? ""))
    .map((row, place) => ({ ...row, place }));
  const title = t("Level changes", "水平变化");
  return (
    <ChartPanel
      title={title}
      caption={t(
        "Where a figure moved by more than its noise and stayed there, as “wattmark compare history” finds it. It takes five runs.",
        "指标变化超出噪声且持续保持的位置，与 wattmark compare history 的结果一致。至少需要五次运行。",
      )}
      picture={false}
      csv={() => csvRows(columns, rows)}
      json={() => ({ changes: rows })}
    >
      {rows.length === 0 ? (
        <Empty>{t("No lasting change stands out from the noise.", "没有超出噪声的持续变化。")}</Empty>
      ) : (
        <DataTable<Listed & { place: number }>
          label={title}
          columns={columns}
          rows={rows}
          rowKey={(row) => row.place}
          sortParameter="sort_levels"
        />
      )}
    </ChartPanel>
  );
}
