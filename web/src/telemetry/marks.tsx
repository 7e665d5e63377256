import { within, type Range, type Scales } from "../chart/scale";
import type { XySeries } from "../chart/xy-option";
import "./telemetry.css";

export const faintOpacity = 0.38;

/** Past this many, marks are plain squares, which a browser paints many times faster. */
const mostRoundDots = 1000;

/** Past this many, lines are one pixel wide and undashed. Anything else blurs, and is many times slower to paint. */
export const mostFineLines = 16;

const yScaleOf = ({ onRight }: XySeries, scales: Scales) => (onRight === true ? scales.right : undefined) ?? scales.y;

/** One path for a whole series: thousands of ECharts symbols would be an element each. */
export function Dots({ series, scales }: { series: readonly XySeries[]; scales: Scales }) {
  const pixels = series.map((each) =>
    each.points.flatMap(([x, y]) => {
      const left = scales.x.pixel(x);
      return y !== null && within(left, scales.x.pixels) ? [[left, yScaleOf(each, scales).pixel(y)] as const] : [];
    }),
  );
  const round = pixels.reduce((sum, { length }) => sum + length, 0) <= mostRoundDots;
  const dot = ([left, top]: readonly [number, number]) =>
    round ? `M${left.toFixed(1)} ${top.toFixed(1)}h0` : `M${Math.round(left) - 1} ${Math.round(top) - 1}h3v3h-3`;
  return (
    <g class="sample-dots" stroke-linecap="round" stroke-width="3.5" shape-rendering={round ? "auto" : "crispEdges"}>
      {series.map(
        ({ id, opacity, color, points }, place) =>
          points.length > 0 && (
            <path
              key={id}
              d={pixels[place]?.map(dot).join("")}
              fill-opacity={opacity}
              stroke-opacity={opacity}
              style={round ? { stroke: `var(${color})` } : { fill: `var(${color})` }}
            />
          ),
      )}
    </g>
  );
}

function linePath(series: XySeries, scales: Scales): string {
  const { points } = series;
  const [[from, to], scale] = [scales.x.range, yScaleOf(series, scales)];
  let path = "";
  let joined = false;
  points.forEach(([x, y], place) => {
    const outside = (points[place + 1]?.[0] ?? x) < from || (points[place - 1]?.[0] ?? x) > to;
    if (y !== null && !outside)
      path += `${joined ? "L" : "M"}${scales.x.pixel(x).toFixed(1)} ${scale.pixel(y).toFixed(1)}`;
    joined = y !== null && !outside;
  });
  return path;
}

/** Overlaid series. An `opacity` is the layer's, so that lines which overlap stay as faint as one. */
export function Lines({ series, scales, opacity }: { series: readonly XySeries[]; scales: Scales; opacity?: number }) {
  const [[left, right], [bottom]] = [scales.x.pixels, scales.y.pixels];
  return (
    <svg x={left} width={right - left} height={bottom + 2} viewBox={`${left} 0 ${right - left} ${bottom + 2}`}>
      <g class="sample-lines" fill="none" stroke-linejoin="bevel" opacity={opacity}>
        {series.map(
          (each) =>
            each.dash && (
              <path
                key={each.id}
                d={linePath(each, scales)}
                stroke-width={each.width ?? 2}
                stroke-dasharray={each.dash.join(" ")}
                stroke-opacity={opacity === undefined ? each.opacity : undefined}
                style={{ stroke: `var(${each.color})` }}
              />
            ),
        )}
      </g>
    </svg>
  );
}

/** A level to compare with, such as a TDP. */
export interface Level {
  label: string;
  watts: number;
  color: string;
  dash: number[];
}

export const tdpDash = [7, 4];

/** As a series, so that the axis makes room for it. */
export function levelSeries({ label, watts, color, dash }: Level, across: Range): XySeries {
  return { id: `level ${label}`, color, dash, width: 1.25, inert: true, points: across.map((x) => [x, watts]) };
}

const labelHeightPx = 14;

/** Each stands on its line. Those that would meet stack upward. */
export function LevelLabels({ levels, scales }: { levels: readonly Level[]; scales: Scales }) {
  let free = Infinity;
  const placed = [...levels]
    .sort((a, b) => a.watts - b.watts)
    .map((level) => {
      const top = Math.min(scales.y.pixel(level.watts) - 5, free);
      free = top - labelHeightPx;
      return { ...level, top };
    });
  // A stack that would leave the chart is pushed back into it.
  const highest = (place: number) => (placed.length - place) * labelHeightPx - 3;
  return (
    <g class="plot-labels levels" text-anchor="end">
      {placed.map(({ label, color, top }, place) => (
        <text
          key={label}
          x={scales.x.pixels[1] - 4}
          y={Math.max(top, highest(place))}
          style={{ fill: `var(${color})` }}
        >
          {label}
        </text>
      ))}
    </g>
  );
}
