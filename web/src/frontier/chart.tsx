import { LineChart, ScatterChart } from "echarts/charts";
import { GridSimpleComponent } from "echarts/components";
import { init, use, type EChartsType } from "echarts/core";
import { LabelLayout } from "echarts/features";
import { SVGRenderer } from "echarts/renderers";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Point } from "../data/report";
import type { Theme } from "../ui/theme";
import { chartOption, type Plot } from "./chart-option";
import { PointCard } from "./point-card";
import { position, type DrawnCurve } from "./selection";

use([LineChart, ScatterChart, GridSimpleComponent, LabelLayout, SVGRenderer]);

/** A drawn point and its pixel. */
interface Spot {
  point: Point;
  curve: DrawnCurve;
  left: number;
  top: number;
}

const reachPx = 32;
const keySteps: Partial<Record<string, number>> = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

function spotsOf(chart: EChartsType, plot: Plot): Spot[] {
  return plot.curves.flatMap((curve) =>
    [...curve.line, ...curve.invalid].flatMap((point) => {
      const value = position(point, plot.throughput);
      const [left, top] = value ? chart.convertToPixel("grid", value) : [];
      return left === undefined || top === undefined ? [] : [{ point, curve, left, top }];
    }),
  );
}

function nearest(spots: Spot[], event: MouseEvent & { currentTarget: Element }): Spot | undefined {
  const box = event.currentTarget.getBoundingClientRect();
  const distance = (spot: Spot) => Math.hypot(box.left + spot.left - event.clientX, box.top + spot.top - event.clientY);
  return spots.filter((spot) => distance(spot) <= reachPx).sort((a, b) => distance(a) - distance(b))[0];
}

/** Draws the plot, again at each change of size, and tells where its points are. */
function useDrawing(plot: Plot, theme: Theme) {
  const canvas = useRef<HTMLDivElement>(null);
  const [drawing, setDrawing] = useState({ spots: [] as Spot[], width: 0, height: 0 });
  useEffect(() => {
    if (!canvas.current) return undefined;
    const chart = init(canvas.current, null, { renderer: "svg" });
    const observer = new ResizeObserver(() => {
      chart.resize();
      chart.setOption(chartOption(plot, chart.getWidth()), { notMerge: true });
      setDrawing({ spots: spotsOf(chart, plot), width: chart.getWidth(), height: chart.getHeight() });
    });
    observer.observe(canvas.current);
    return () => {
      observer.disconnect();
      chart.dispose();
    };
  }, [plot, theme]);
  return { canvas, ...drawing };
}

export function Chart({ plot, theme }: { plot: Plot; theme: Theme }) {
  const { canvas, spots, width, height } = useDrawing(plot, theme);
  const [hovered, setHovered] = useState<number>();
  const [pinned, setPinned] = useState<number>();
  const spotOf = (id: number | undefined) => spots.find((spot) => spot.point.point_id === id);
  const active = spotOf(pinned) ?? spotOf(hovered);

  const close = () => {
    setPinned(undefined);
    setHovered(undefined);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Escape") close();
    const step = keySteps[event.key];
    if (step === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = active ? (spots.indexOf(active) + step) % spots.length : Math.min(step, 0);
    setPinned(spots.at(next)?.point.point_id);
  };

  return (
    <div
      class="chart"
      role="application"
      aria-label="Chart of throughput against interactivity. Arrow keys step through its points."
      tabIndex={0}
      onKeyDown={onKeyDown}
      onBlur={close}
    >
      <div
        class={hovered === undefined ? "canvas" : "canvas near"}
        ref={canvas}
        aria-hidden="true"
        onMouseMove={(event) => setHovered(nearest(spots, event)?.point.point_id)}
        onMouseLeave={() => setHovered(undefined)}
        onClick={(event) => setPinned(nearest(spots, event)?.point.point_id)}
      />
      {width > 0 && spots.length === 0 && (
        <p class="nothing">No point here has both a throughput and an interactivity. The table says why.</p>
      )}
      {active && <span class="ring" style={{ left: active.left, top: active.top }} />}
      <div aria-live="polite">
        {active && (
          <div
            class={active.point.point_id === pinned ? "callout pinned" : "callout"}
            data-side={active.left > width / 2 ? "left" : "right"}
            data-half={active.top > height / 2 ? "lower" : "upper"}
            style={{ "--x": `${active.left}px`, "--y": `${active.top}px`, "--down": active.top / height }}
          >
            <PointCard point={active.point} mark={active.curve.style} throughput={plot.throughput} />
          </div>
        )}
      </div>
    </div>
  );
}
