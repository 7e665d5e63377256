import type { EChartsType } from "echarts/core";
import type { ComponentChildren } from "preact";
import { t } from "../ui/language";
import { useCanvas, type Size } from "./canvas";
import { PointLabels } from "./point-labels";
import { scaleOf, type Range, type Scales } from "./scale";
import { Surface, type CardProps } from "./surface";
import { useZoom, type Zoom } from "./use-zoom";
import { margins, xyOption, type Axis, type Plot } from "./xy-option";
import { xyPicker } from "./xy-picker";

interface Props extends CardProps {
  /** Memoise it: a new one is drawn anew. */
  plot: Plot;
  /** Zoom lasts until this changes. By default, until an axis's title does. */
  subject?: string;
  zoomOnlyX?: boolean;
  onZoom?: (zoom: Zoom | undefined) => void;
  /** SVG over the chart, such as rulers and labels. It takes no pointer events unless it asks to. */
  overlay?: (scales: Scales) => ComponentChildren;
}

function scalesOf(chart: EChartsType, plot: Plot, { width, height }: Size): Scales {
  const { left, top, bottom, right } = margins(plot);
  const scale = (axis: Axis, finder: { xAxisIndex: number } | { yAxisIndex: number }, pixels: Range) =>
    scaleOf(
      [chart.convertFromPixel(finder, pixels[0]), chart.convertFromPixel(finder, pixels[1])],
      pixels,
      axis.kind === "log",
    );
  const upwards = [height - bottom, top] as const;
  return {
    x: scale(plot.x, { xAxisIndex: 0 }, [left, width - right]),
    y: scale(plot.y, { yAxisIndex: 0 }, upwards),
    right: plot.right && scale(plot.right, { yAxisIndex: 1 }, upwards),
  };
}

/** Lines and points on two axes. */
export function XyChart({ plot, subject, zoomOnlyX = false, onZoom, overlay, ...cards }: Props) {
  const zooming = useZoom(subject ?? plot.x.title + plot.y.title + (plot.y.kind ?? ""), zoomOnlyX, onZoom);
  const { element, drawn, size } = useCanvas(
    (chart, room) => {
      chart.setOption(xyOption(plot, zooming.zoom, room), { notMerge: true });
      const scales = scalesOf(chart, plot, room);
      return { scales, picker: xyPicker(plot.series, scales) };
    },
    [plot, zooming.zoom],
  );
  return (
    <>
      <div class="axis-titles">
        <p class="axis-title y">{plot.y.title}</p>
        {plot.right && <p class="axis-title right">{plot.right.title}</p>}
      </div>
      <Surface
        {...cards}
        canvas={element}
        size={size}
        picker={drawn?.picker}
        gestures={drawn && zooming.gestures(drawn.scales)}
        dragged={zooming.dragged}
        onKey={(event) => drawn && zooming.onKey(drawn.scales, event)}
      >
        {drawn && size && (
          <svg
            class="overlay"
            width={size.width}
            height={size.height}
            role="none"
            data-x={drawn.scales.x.range.join()}
            data-y={drawn.scales.y.range.join()}
          >
            <PointLabels series={plot.series} scales={drawn.scales} />
            {overlay?.(drawn.scales)}
          </svg>
        )}
        {zooming.zoom && (
          <button type="button" class="button zoom-reset" onClick={zooming.reset}>
            {t("Reset zoom", "重置缩放")}
          </button>
        )}
      </Surface>
      <p class="axis-title x">{plot.x.title}</p>
    </>
  );
}
