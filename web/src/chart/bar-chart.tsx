import type { BarSeriesOption } from "echarts/charts";
import type { EChartsType } from "echarts/core";
import type { Figure } from "../data/figure";
import { formatTick } from "../ui/format";
import { cssColor } from "../ui/theme";
import { axisStyle, commonOption, literally, useCanvas, type Size } from "./canvas";
import { Surface, type CardProps, type Hit, type Picker, type Pixel } from "./surface";

export interface Bar {
  value: Figure;
  /** In place of its series'. */
  color?: string;
  pattern?: "hatched" | "outlined";
  /** Within the bar, if it fits. */
  inside?: string;
  above?: string;
  /** Stands on it, so that colour is not all that tells it from its neighbours. */
  shape?: string;
}

export interface BarSeries {
  id: string;
  color: string;
  /** Series of one stack share a bar. The others stand side by side. */
  stack?: string;
  /** One for each category. */
  bars: readonly Bar[];
}

export interface BarPlot {
  /** "\n" breaks a line. */
  categories: readonly string[];
  series: readonly BarSeries[];
  xTitle: string;
  yTitle: string;
  tick?: (value: number) => string;
  most?: number;
  /** For long labels. */
  leastCategoryPx?: number;
  /** For short categories and no labels: thinner bars, before it comes to scrolling. */
  dense?: boolean;
}

const narrowestCategoryPx = 64;
const stackOf = (series: BarSeries) => series.stack ?? series.id;
const stacksOf = (plot: BarPlot) => [...new Set(plot.series.map(stackOf))];

const hasShapes = (plot: BarPlot) => plot.series.some(({ bars }) => bars.some(({ shape }) => shape !== undefined));

function barOption(bar: Bar, series: BarSeries) {
  const color = cssColor(bar.color ?? series.color);
  const surface = cssColor("--surface");
  const outlined = bar.pattern === "outlined";
  const hatching = { symbol: "rect", color: surface, dashArrayX: [1, 0], dashArrayY: [2, 5], rotation: Math.PI / 4 };
  return {
    value: bar.value ?? NaN,
    itemStyle: {
      color: outlined ? surface : color,
      borderColor: outlined ? color : surface,
      borderWidth: outlined ? 2 : 0.5,
      decal: bar.pattern === "hatched" ? hatching : undefined,
    },
    label: {
      show: bar.inside !== undefined,
      formatter: literally(bar.inside ?? ""),
      color: bar.pattern ? cssColor("--text") : surface,
      textBorderColor: bar.pattern ? surface : undefined,
      textBorderWidth: 3,
    },
  };
}

function seriesOptions(plot: BarPlot): BarSeriesOption[] {
  const shared = { type: "bar", silent: true, barMaxWidth: 88, barGap: "8%", barCategoryGap: "25%" } as const;
  const bars = plot.series.map((series): BarSeriesOption => ({
    ...shared,
    stack: stackOf(series),
    data: series.bars.map((bar) => barOption(bar, series)),
    label: { fontSize: 11, fontWeight: 600 },
    labelLayout: ({ rect, labelRect }) =>
      labelRect.width + 4 > Math.abs(rect.width) || labelRect.height + 2 > Math.abs(rect.height) ? { fontSize: 0 } : {},
  }));
  // A bar of no height on each stack carries what is written above it.
  const tops = stacksOf(plot).map((stack): BarSeriesOption => ({
    ...shared,
    stack,
    stackStrategy: "positive",
    data: plot.categories.map((_, index) => {
      const above = plot.series.filter((series) => stackOf(series) === stack).map(({ bars }) => bars[index]?.above);
      return { value: 0, label: { formatter: literally(above.findLast((text) => text !== undefined) ?? "") } };
    }),
    label: { show: true, position: "top", distance: hasShapes(plot) ? 13 : 5, fontSize: 11, color: cssColor("--text") },
    labelLayout: { hideOverlap: true },
  }));
  return [...bars, ...tops];
}

function barPicker(chart: EChartsType, plot: BarPlot, { width }: Size): Picker & { tops: (Hit & Pixel)[] } {
  const stacks = stacksOf(plot);
  const xOf = (index: number) => chart.convertToPixel({ xAxisIndex: 0 }, index);
  const yOf = (value: number) => chart.convertToPixel({ yAxisIndex: 0 }, value);
  const band = plot.categories.length > 1 ? xOf(1) - xOf(0) : 2 * (width - 8 - xOf(0));
  const pitch = Math.min(88 * 1.08, (band * 0.75 * 1.08) / (stacks.length * 1.08 - 0.08));

  const boxes = plot.categories.flatMap((_, index) => {
    const ends = new Map<string, number>();
    return plot.series.flatMap((series) => {
      const value = series.bars[index]?.value;
      if (typeof value !== "number") return [];
      const side = `${value < 0 ? "-" : "+"}${stackOf(series)}`;
      const base = ends.has(side) ? Number(ends.get(side)) : 0;
      ends.set(side, base + value);
      const left = xOf(index) + (stacks.indexOf(stackOf(series)) - (stacks.length - 1) / 2) * pitch;
      const [from, to] = [yOf(base), yOf(base + value)];
      return [{ series: series.id, index, left, top: (from + to) / 2, reach: Math.abs(from - to) / 2 }];
    });
  });
  const placeOf = (hit: Hit | undefined) =>
    boxes.findIndex(({ series, index }) => series === hit?.series && index === hit.index);
  return {
    tops: boxes.map((box) => ({ ...box, top: box.top - box.reach })),
    pixelOf: (hit) => boxes[placeOf(hit)],
    near: ({ left, top }) => {
      const beyond = (box: (typeof boxes)[number]) => Math.abs(box.top - top) - box.reach;
      const column = boxes.filter((box) => Math.abs(box.left - left) <= pitch / 2 && beyond(box) < 24);
      return column.sort((a, b) => beyond(a) - beyond(b))[0];
    },
    step: (from, along, across) =>
      boxes.at(from ? (placeOf(from) + along + across) % boxes.length : Math.min(along + across, 0)),
  };
}

/** Upright bars, side by side or stacked. Too many for the width scroll sideways. Memoise `plot`. */
export function BarChart({ plot, ...cards }: CardProps & { plot: BarPlot }) {
  const { element, drawn, size } = useCanvas(
    (chart, room) => {
      const color = cssColor("--text-soft");
      const labelWidth = (room.width - 60) / plot.categories.length - 6;
      const option = {
        ...commonOption(),
        grid: { left: 52, top: 36, right: 8, bottom: 8 },
        xAxis: {
          ...axisStyle(),
          type: "category",
          data: plot.categories.map((_, index) => index),
          axisLabel: {
            color,
            interval: 0,
            lineHeight: 15,
            width: labelWidth,
            overflow: "break",
            formatter: (_: string, index: number) => plot.categories[index] ?? "",
          },
        },
        yAxis: { ...axisStyle(), max: plot.most, axisLabel: { color, formatter: plot.tick ?? formatTick } },
        series: seriesOptions(plot),
      };
      chart.setOption(option, { notMerge: true });
      return barPicker(chart, plot, room);
    },
    [plot],
  );
  const [categoryPx, barPx] = plot.dense === true ? [44, 7] : [narrowestCategoryPx, 14];
  const leastWidth =
    60 + plot.categories.length * Math.max(plot.leastCategoryPx ?? categoryPx, barPx * stacksOf(plot).length);
  return (
    <>
      <p class="axis-title y">{plot.yTitle}</p>
      <div class="bar-scroller">
        <div style={{ minWidth: leastWidth }}>
          <Surface {...cards} canvas={element} size={size} picker={drawn}>
            {drawn && size && hasShapes(plot) && (
              <svg class="overlay" width={size.width} height={size.height} role="none">
                {drawn.tops.map(({ series, index, left, top }) => {
                  const own = plot.series.find(({ id }) => id === series);
                  const { shape, color = own?.color ?? "" } = own?.bars[index] ?? {};
                  const place = `translate(${left - 3.5} ${top - 10}) scale(0.7)`;
                  return <path d={shape} transform={place} style={{ fill: `var(${color})` }} />;
                })}
              </svg>
            )}
          </Surface>
        </div>
      </div>
      <p class="axis-title x">{plot.xTitle}</p>
    </>
  );
}
