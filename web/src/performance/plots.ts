import type { BarPlot } from "../chart/bar-chart";
import type { LegendEntry } from "../chart/legend";
import { lookAt } from "../chart/look";
import type { Plot, XySeries } from "../chart/xy-option";
import type { Result } from "../ci/answers";
import { grouped, highest, naturally, tellingApart } from "../ci/lists";
import { interactivityTitle, loadTag, modeName, speculationOf, throughputTitle, workloadName } from "../ci/names";
import { formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { metricTitle, type Metric } from "./metrics";

/** One entry of a model's legend. */
export interface Variant extends LegendEntry {
  rows: Result[];
}

export function variantsOf(rows: readonly Result[]): Variant[] {
  const workload = (row: Result) => workloadName(row.workload_label);
  const nameOf = tellingApart<Result>(
    rows,
    [
      (row) => row.case,
      (row) => row.engine,
      (row) => row.precision,
      speculationOf,
      (row) => (row.disaggregated ? modeName(true) : null),
      (row) => (row.offload ? t("offload", "卸载") : null),
      workload,
    ],
    [workload],
  );
  return grouped(rows, nameOf)
    .sort(([a], [b]) => naturally(a, b))
    .map(([label, own], place) => ({ ...lookAt(place), dash: undefined, id: label, label, rows: own }));
}

const mostBarPlaces = 80;

/** A load level's bars stand side by side. Where they would be too many to read, only its best is drawn. */
export function barsOf(
  variants: readonly Variant[],
  metric: Metric,
): { plot: BarPlot; slots: Result[][]; onlyBest: boolean } {
  const bars = variants.flatMap(({ rows, color, shape }) =>
    rows.filter((row) => metric.value(row) !== null).map((row) => ({ row, color, shape })),
  );
  const every = grouped(bars, ({ row }) => loadTag(row)).sort(([a], [b]) => naturally(a, b));
  const onlyBest = every.some(([, own]) => own.length > 1 && own.length * every.length > mostBarPlaces);
  const merit = ({ row }: { row: Result }) => (metric.unit === "ms" ? -1 : 1) * Number(metric.value(row));
  const levels = onlyBest ? every.map(([tag, own]) => [tag, [highest(own, merit) ?? own[0]]] as const) : every;
  const series = Array.from({ length: Math.max(0, ...levels.map(([, own]) => own.length)) }, (_, slot) => ({
    id: String(slot),
    color: "--series-0",
    bars: levels.map(([, own]) => {
      const bar = own[slot];
      const value = bar ? metric.value(bar.row) : null;
      return {
        value,
        color: bar?.color,
        shape: variants.length > 1 ? bar?.shape : undefined,
        above: bar && bars.length <= 12 ? formatFigure(value) : undefined,
      };
    }),
  }));
  return {
    plot: {
      categories: levels.map(([tag]) => tag),
      series,
      xTitle: t("Load (c = concurrent requests)", "负载（c = 并发请求数）"),
      yTitle: metricTitle(metric),
      dense: true,
    },
    onlyBest,
    slots: levels.map(([, own]) => own.map(({ row }) => row)),
  };
}

/** Deployments that differ in nothing shown get a line each, and not one zigzag. */
const twinsBefore = (row: Result, rows: Result[]) =>
  rows.slice(0, rows.indexOf(row)).filter((it) => it.layout_label === row.layout_label && loadTag(it) === loadTag(row))
    .length;

export const frontierLook = { color: "--text", dash: [7, 4] };

export function scatterOf(variants: readonly Variant[], basis: string, perGpu: boolean): Plot {
  const pointOf = (row: Result) =>
    [
      row.interactivity_tokens_per_s ?? NaN,
      row.interactivity_tokens_per_s === null ? null : perGpu ? row.total_tokens_per_s_per_gpu : row.total_tokens_per_s,
    ] as const;
  const line = (id: string, rows: Result[], look: { color: string; dash: number[] }): XySeries => ({
    ...look,
    id: `line ${id}`,
    inert: true,
    width: 1.5,
    points: rows.map(pointOf),
  });

  const sweeps = variants.flatMap(({ id, rows, color }) =>
    grouped(
      rows.filter((row) => !row.agentic),
      (row) => [id, row.layout_label, row.loop, twinsBefore(row, rows)].join(),
    ).map(([layout, own]) => ({ ...line(layout, own, { color, dash: [] }), opacity: 0.45 })),
  );
  const rows = variants.flatMap((variant) => variant.rows);
  const shown = new Set(rows.map((row) => row.point_id));
  const unbeaten = rows
    .filter((row) => row.outdone_by?.every((id) => !shown.has(id)) === true && pointOf(row)[1] !== null)
    .sort((a, b) => pointOf(a)[0] - pointOf(b)[0]);
  const frontiers = grouped(unbeaten, (row) => row.workload_label).map(([id, own]) => line(id, own, frontierLook));
  const marks = variants.map(({ rows: own, ...look }): XySeries => ({
    ...look,
    points: own.map(pointOf),
    pointLabels: own.map(loadTag),
  }));
  return {
    series: [...sweeps, ...frontiers, ...marks],
    x: { title: interactivityTitle(basis) },
    y: { title: throughputTitle(perGpu) },
  };
}
