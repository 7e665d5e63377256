import type { LineSeriesOption } from "echarts/charts";
import type { Figure } from "../data/figure";
import { formatTick } from "../ui/format";
import { cssColor } from "../ui/theme";
import { axisStyle, commonOption, type Size } from "./canvas";
import type { Look } from "./look";
import type { Range } from "./scale";
import type { Zoom } from "./use-zoom";

/** A line if its look has a dash, marks if it has a shape, or both. */
export interface XySeries extends Look {
  id: string;
  /** A null y leaves a gap. */
  points: readonly (readonly [x: number, y: Figure])[];
  width?: number;
  size?: number;
  opacity?: number;
  /** One for each point. One that would cover a mark or a label is left out, unless it is an alarm. */
  pointLabels?: readonly string[];
  labelsAreAlarms?: boolean;
  /** The chart's `overlay` draws it, which is far quicker for many long lines. It still has cards and room. */
  overlaid?: boolean;
  onRight?: boolean;
  /** It has no cards. */
  inert?: boolean;
}

export interface Axis {
  /** With its unit. */
  title: string;
  /** "time" is in milliseconds since 1970, shown in UTC. */
  kind?: "linear" | "log" | "time";
  /** By default a linear axis starts at 0. */
  fitted?: boolean;
  /** Fixes its ends until the reader zooms. */
  range?: Range;
  tick?: (value: number) => string;
  /** The least step between ticks. */
  step?: number;
}

export interface Plot {
  series: readonly XySeries[];
  x: Axis;
  y: Axis;
  right?: Axis;
}

/** Fixed, so that charts above one another share their x pixels. */
export const margins = (plot: Plot) => ({ left: 52, top: 18, bottom: 26, right: plot.right ? 52 : 24 });

function axisOption(axis: Axis, zoomed: Range | undefined, ticks: number) {
  const range = zoomed ?? axis.range;
  const formatter = axis.tick ?? (axis.kind === "time" ? undefined : formatTick);
  const ragged = range ? { showMinLabel: range[0] === 0, showMaxLabel: false } : {};
  return {
    ...axisStyle(),
    type: axis.kind === undefined || axis.kind === "linear" ? "value" : axis.kind,
    scale: axis.fitted === true,
    splitNumber: ticks,
    minInterval: axis.step,
    min: range?.[0],
    max: range?.[1],
    axisLabel: { color: cssColor("--text-soft"), hideOverlap: true, ...ragged, ...(formatter && { formatter }) },
  };
}

function seriesOption(series: XySeries, plot: Plot): LineSeriesOption {
  const color = cssColor(series.color);
  const opacity = series.opacity ?? 1;
  const log = (series.onRight === true ? plot.right : plot.y)?.kind === "log";
  const data = series.points.map(([x, y]) => [x, y === null || (log && y <= 0) ? NaN : y]);
  return {
    type: "line",
    silent: true,
    emphasis: { disabled: true },
    yAxisIndex: series.onRight === true && plot.right ? 1 : 0,
    data,
    showSymbol: series.shape !== undefined,
    showAllSymbol: true,
    symbol: series.shape === undefined ? "none" : `path://${series.shape}`,
    symbolSize: series.size ?? 9,
    itemStyle: { color, opacity },
    lineStyle: {
      color,
      opacity,
      width: series.dash ? (series.width ?? 2) : 0,
      type: series.dash && series.dash.length > 0 ? series.dash : "solid",
      join: "round",
    },
  };
}

/** Draws nothing, and holds each y axis open for its overlaid series. */
function roomFor({ series }: Plot): XySeries[] {
  return [false, true].flatMap((onRight) => {
    const points = series.flatMap((each) =>
      each.overlaid === true && (each.onRight ?? false) === onRight ? each.points : [],
    );
    let [lowest, highest] = [Infinity, -Infinity];
    for (const [, y] of points) if (y !== null) [lowest, highest] = [Math.min(lowest, y), Math.max(highest, y)];
    const x = points[0]?.[0];
    return x === undefined || lowest > highest
      ? []
      : { id: "room", color: "--text", onRight, points: [lowest, highest].map((y) => [x, y] as const) };
  });
}

export function xyOption(plot: Plot, zoom: Zoom | undefined, { width, height }: Size) {
  const yTicks = Math.max(3, Math.round(height / 75));
  const right = plot.right && { ...axisOption(plot.right, undefined, yTicks), splitLine: { show: false } };
  return {
    ...commonOption(),
    useUTC: true,
    grid: { ...margins(plot), outerBoundsMode: "none" },
    xAxis: axisOption(plot.x, zoom?.x, Math.max(3, Math.round(width / 160))),
    yAxis: [axisOption(plot.y, zoom?.y, yTicks), ...(right ? [right] : [])],
    series: [...plot.series.filter(({ overlaid }) => overlaid !== true), ...roomFor(plot)].map((series) =>
      seriesOption(series, plot),
    ),
  };
}
