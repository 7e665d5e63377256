import type { LineSeriesOption, ScatterSeriesOption } from "echarts/charts";
import type { GridComponentOption } from "echarts/components";
import type { ComposeOption } from "echarts/core";
import type { Point } from "../data/report";
import { cssColor } from "../ui/theme";
import { cross } from "./marks";
import { position, type DrawnCurve, type Throughput } from "./selection";

type Series = LineSeriesOption | ScatterSeriesOption;
export type ChartOption = ComposeOption<Series | GridComponentOption>;

export interface Plot {
  curves: DrawnCurve[];
  frontier: Point[];
  throughput: Throughput;
}

// Past these, labels hide more than they tell. The legend and the card still name everything.
const mostLabelledCurves = 3;
const longestCurveLabel = 40;
const narrowestLabelledChart = 640;
const characterWidth = 7;

// Stored text reaches ECharts only as a formatter's result: in a string formatter, "{c}" would be a placeholder.
const literally = (text: string) => () => text;

function placed(points: Point[], throughput: Throughput) {
  return points.flatMap((point) => {
    const value = position(point, throughput);
    return value ? [{ point, value }] : [];
  });
}

/** Labels read "deployment, setting, setting". Beside a curve there is room only for what sets it apart. */
function shortLabel(curve: DrawnCurve, curves: DrawnCurve[]): string {
  const parts = curve.label.split(", ");
  const differing = parts.findIndex((part, place) => curves.some(({ label }) => label.split(", ")[place] !== part));
  return parts.slice(Math.max(differing, 0)).join(", ");
}

function axis() {
  return {
    type: "value",
    min: 0,
    axisLine: { show: true, lineStyle: { color: cssColor("--line-strong") } },
    axisTick: { show: false },
    axisLabel: { color: cssColor("--text-soft"), hideOverlap: true },
    splitLine: { lineStyle: { color: cssColor("--grid") } },
  } as const;
}

function frontierSeries({ frontier, throughput }: Plot): Series {
  const color = cssColor("--frontier");
  return {
    type: "line",
    z: 2,
    data: placed(frontier, throughput).map(({ value }) => value),
    symbol: "circle",
    symbolSize: 22,
    itemStyle: { color, opacity: 1 },
    lineStyle: { color, width: 10, cap: "round", join: "round" },
  };
}

function curveSeries(curve: DrawnCurve, { throughput }: Plot, label: string | undefined): Series {
  const color = cssColor(curve.style.colorVariable);
  return {
    type: "line",
    z: 3,
    // The label follows the last point, and there is room beside the lightest load.
    data: placed(curve.line, throughput)
      .map(({ value }) => value)
      .reverse(),
    symbol: `path://${curve.style.shape}`,
    symbolSize: 10,
    itemStyle: { color },
    lineStyle: { color, width: 2 },
    endLabel: {
      show: label !== undefined,
      formatter: literally(label ?? ""),
      color,
      fontWeight: 600,
      distance: 14,
    },
    labelLayout: { moveOverlap: "shiftY" },
  };
}

function invalidSeries({ curves, throughput }: Plot): Series {
  const invalid = curves.flatMap((curve) => curve.invalid);
  return {
    type: "scatter",
    z: 4,
    data: placed(invalid, throughput).map(({ value }) => value),
    symbol: `path://${cross}`,
    symbolSize: 11,
    itemStyle: { color: cssColor("--bad"), opacity: 1 },
  };
}

function loadLabelSeries({ curves, frontier, throughput }: Plot, roomy: boolean): Series {
  const points = roomy || curves.length === 1 ? curves.flatMap((curve) => [...curve.line, ...curve.invalid]) : frontier;
  return {
    type: "scatter",
    z: 5,
    data: placed(points, throughput).map(({ point, value }) => ({
      value,
      label: { formatter: literally(point.pressure_label) },
    })),
    symbolSize: 14,
    itemStyle: { color: "transparent", opacity: 1 },
    label: {
      show: true,
      position: "top",
      fontSize: 11,
      color: cssColor("--text-soft"),
      textBorderColor: cssColor("--surface"),
      textBorderWidth: 3,
    },
    // Curves fall to the right, so that side is clear.
    labelLayout: { hideOverlap: true, dx: 18 },
  };
}

/** The chart only draws. Hover, keys and the card are the page's own, so ECharts never builds HTML. */
export function chartOption(plot: Plot, width: number): ChartOption {
  const roomy = width >= narrowestLabelledChart && plot.curves.length <= mostLabelledCurves;
  const names = plot.curves.map((curve) => shortLabel(curve, plot.curves));
  const labels = roomy && names.every((name) => name.length <= longestCurveLabel) ? names : [];
  const series = [
    frontierSeries(plot),
    ...plot.curves.map((curve, place) => curveSeries(curve, plot, labels[place])),
    invalidSeries(plot),
    loadLabelSeries(plot, roomy),
  ];
  return {
    animation: false,
    textStyle: { fontFamily: getComputedStyle(document.body).fontFamily, fontSize: 12 },
    grid: {
      left: 4,
      top: 24,
      bottom: 4,
      right: Math.max(44, ...labels.map((label) => 16 + label.length * characterWidth)),
    },
    xAxis: axis(),
    yAxis: axis(),
    series: series.map((each) => ({ ...each, silent: true, clip: false, emphasis: { disabled: true } })),
  };
}
