import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { ChartPanel } from "../chart/chart-panel";
import { Key, Legend, useVisibility } from "../chart/legend";
import { lookAt, type Look } from "../chart/look";
import { XyChart } from "../chart/xy-chart";
import type { Plot, XySeries } from "../chart/xy-option";
import type { Figure } from "../data/figure";
import { t } from "../ui/language";
import { Empty } from "../ui/notices";
import { csvRows } from "../ui/table";
import type { Entry } from "./answers";
import { LevelRules, ofRepeats } from "./levels";
import { distinct, highest, known } from "./lists";
import { dayOf } from "./names";
import { originColumns, shortCommit } from "./origin";

export interface Line<Row> {
  label: string;
  /** Oldest first. */
  rows: readonly Row[];
}

interface Props<Row> {
  title: string;
  caption: string;
  /** Memoise them. */
  lines: readonly Line<Row>[];
  /** `path` finds it among the repeats' figures. Its own changes of level are marked, or those of `alike`. */
  figure: { key: string; title: string; of: (row: Row) => Figure; path?: string; alike?: readonly string[] };
  /** Draws each day's last result; otherwise each result has a place of its own. */
  daily: boolean;
  levels?: readonly (Look & { label: string; of: (row: Row) => Figure })[];
  /** For a figure that verdicts are not about. */
  unmarked?: boolean;
  legendParameter: string;
  card: (row: Row, pinned: boolean) => ComponentChildren;
  json: () => unknown;
}

const signs = { none: "", warning: "!", critical: "!!" };

/** A figure over the dates and commits that have results, evenly spaced. */
export function HistoryChart<Row extends Entry>({ lines, figure, daily, levels = [], ...props }: Props<Row>) {
  const all = useMemo(
    () =>
      lines
        .map(({ label, rows }) => ({
          label,
          changed: rows.filter((row) => (row.level_changes ?? []).length > 0),
          rows: rows.filter((row) => (daily ? row.last_of_day : row.valid) && figure.of(row) !== null),
        }))
        .filter(({ rows }) => rows.length > 0)
        .map((line, place, every) => {
          const twins = every.slice(0, place).filter(({ label }) => label === line.label).length;
          const label = twins > 0 ? `${line.label} #${twins + 1}` : line.label;
          return { ...lookAt(place), rows: line.rows, changed: line.changed, id: label, label };
        }),
    [lines, figure.key],
  );
  const visibility = useVisibility(
    props.legendParameter,
    all.map(({ id }) => id),
  );
  const shown = all.filter(({ id }) => visibility.shows(id));

  const { plot, marks } = useMemo(() => {
    const rows = shown.flatMap((line) => line.rows);
    const days = distinct(rows.map(({ date }) => dayOf(date))).sort();
    const ticks = daily ? days.map((day) => highest(rows, ({ date }) => (dayOf(date) === day ? date : null))) : rows;
    const xOf = (row: Row) => (daily ? days.indexOf(dayOf(row.date)) : rows.indexOf(row));
    const years = distinct(rows.flatMap(({ date }) => date?.slice(0, 4) ?? []));
    const year = years.length === 1 ? `${years.join()}, ` : "";
    const tick = (x: number) => {
      const row = ticks[x];
      return row ? known([dayOf(row.date).slice(year === "" ? 0 : 5), shortCommit(row)], " ") : "";
    };
    const series = shown.map(({ rows: own, id, color, shape, dash }): XySeries => ({
      id,
      color,
      shape,
      dash,
      size: ticks.length > 40 ? 6 : 8,
      width: 1.5,
      points: own.map((row) => [xOf(row), figure.of(row)]),
      labelsAreAlarms: true,
      pointLabels: props.unmarked === true ? undefined : own.map(({ change }) => signs[change?.severity ?? "none"]),
    }));
    const references = levels.map(({ of, ...look }): XySeries => ({
      ...look,
      id: look.label,
      inert: true,
      width: 1.5,
      points: rows.flatMap((row) => [-0.5, 0.5].map((side) => [xOf(row) + side, of(row)] as const)),
    }));
    const bars = shown.flatMap(({ rows: own, id, color }): XySeries[] => {
      const ends = (row: Row) => [
        ofRepeats(row, "low", figure.path ?? ""),
        ofRepeats(row, "high", figure.path ?? ""),
        null,
      ];
      const points = own.flatMap((row) => (row.repeats ? ends(row).map((y) => [xOf(row), y] as const) : []));
      return points.length > 0
        ? [{ id: `${id} intervals`, color, dash: [], width: 6, opacity: 0.35, inert: true, points }]
        : [];
    });
    const marks = shown
      .flatMap((line) => line.changed)
      .flatMap((row) => (row.level_changes ?? []).map((change) => [xOf(row), change] as const))
      .filter(([x, { key }]) => x >= 0 && (figure.alike ?? [figure.path ?? ""]).includes(key));
    const plot: Plot = {
      series: [...references, ...bars, ...series],
      x: {
        title: t(`Date (${year}UTC) and commit`, `日期 (${year}UTC) 与提交`),
        range: [-0.5, ticks.length - 0.5],
        step: 1,
        tick,
      },
      y: { title: figure.title, fitted: true },
    };
    return { plot, marks };
  }, [all, JSON.stringify(shown.map(({ id }) => id))]);

  const csv = () =>
    csvRows<Row & { series: string }>(
      [
        { key: "series", title: "", value: ({ series }) => series },
        { key: figure.key, title: "", value: figure.of },
        ...(["low", "high"] as const).map((end) => ({
          key: `repeats_${end}_${figure.key}`,
          title: "",
          value: (row: Row) => ofRepeats(row, end, figure.path ?? ""),
        })),
        ...originColumns,
      ],
      shown.flatMap(({ label, rows }) => rows.map((row) => ({ ...row, series: label }))),
    );
  return (
    <ChartPanel title={props.title} caption={props.caption} csv={csv} json={props.json} picture={all.length > 0}>
      {all.length === 0 ? (
        <Empty>{t("No valid result here has this figure and a date.", "没有同时带有此指标和日期的有效结果。")}</Empty>
      ) : (
        <>
          <Legend entries={all} visibility={all.length > 1 ? visibility : undefined}>
            {levels.map(({ label, color, dash }) => (
              <Key label={label} color={color} dash={dash} />
            ))}
          </Legend>
          <XyChart
            plot={plot}
            label={props.title}
            subject={props.title + figure.key}
            short={!daily}
            overlay={(scales) => <LevelRules marks={marks} scales={scales} />}
            card={({ series, index }, pinned) => {
              const row = all.find(({ id }) => id === series)?.rows[index];
              return row && props.card(row, pinned);
            }}
          />
        </>
      )}
    </ChartPanel>
  );
}
