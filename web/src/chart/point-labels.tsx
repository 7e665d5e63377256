import { within, type Scales } from "./scale";
import type { XySeries } from "./xy-option";

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

const [letterPx, heightPx, cellPx] = [6.4, 11, 32];
/** Where a label may stand, the best first: above, beside, below, then the corners. */
const sides = [
  [0, -1],
  [1, 0],
  [-1, 0],
  [0, 1],
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
] as const;

const meet = (a: Box, b: Box) =>
  a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;

/** Boxes by the cells that they touch, so that a test looks only at neighbours. */
class Taken {
  private readonly cells = new Map<number, Box[]>();

  private near({ left, top, width, height }: Box): Box[][] {
    const lists = [];
    for (let column = Math.floor(left / cellPx); column * cellPx <= left + width; column += 1) {
      for (let row = Math.floor(top / cellPx); row * cellPx <= top + height; row += 1) {
        const list = this.cells.get(column * 1000 + row) ?? [];
        this.cells.set(column * 1000 + row, list);
        lists.push(list);
      }
    }
    return lists;
  }

  add(box: Box) {
    for (const list of this.near(box)) list.push(box);
  }

  isFree(box: Box): boolean {
    return this.near(box).every((list) => !list.some((other) => meet(box, other)));
  }
}

function marksIn(all: readonly XySeries[], scales: Scales) {
  return all.flatMap((series) =>
    series.shape === undefined
      ? []
      : series.points.flatMap(([x, y], place) => {
          const [left, top] = [scales.x.pixel(x), scales.y.pixel(y ?? NaN)];
          const reach = (series.size ?? 9) / 2;
          const text = series.pointLabels?.[place] ?? "";
          const inView = within(left, scales.x.pixels) && within(top, scales.y.pixels);
          return inView ? [{ left, top, reach, text, alarm: series.labelsAreAlarms === true }] : [];
        }),
  );
}

/** Each label takes the first side of its mark on which it covers no mark and no label, or is left out. */
export function PointLabels({ series, scales }: { series: readonly XySeries[]; scales: Scales }) {
  if (series.every(({ pointLabels }) => pointLabels === undefined)) return null;
  const marks = marksIn(series, scales);
  const taken = new Taken();
  for (const { left, top, reach } of marks)
    taken.add({ left: left - reach, top: top - reach, width: 2 * reach, height: 2 * reach });
  const inPlot = ({ left, top, width, height }: Box) =>
    left >= scales.x.pixels[0] &&
    left + width <= scales.x.pixels[1] + 20 &&
    top >= 0 &&
    top + height <= scales.y.pixels[0];

  const labels = marks.flatMap(({ left, top, reach, text, alarm }) => {
    if (text === "") return [];
    const width = text.length * letterPx;
    // The wider gap clears the ring of a point with a warning.
    const places = [2, 6].flatMap((gap) =>
      sides.map(([across, down]) => ({
        left: left - width / 2 + across * (width / 2 + reach + gap),
        top: top - heightPx / 2 + down * (heightPx / 2 + reach + gap),
        width,
        height: heightPx,
      })),
    );
    const place = places.find((box) => inPlot(box) && taken.isFree(box)) ?? (alarm ? places[0] : undefined);
    if (!place) return [];
    taken.add(place);
    return (
      <text class={alarm ? "alarm" : undefined} x={place.left + width / 2} y={place.top + heightPx - 1.5}>
        {text}
      </text>
    );
  });
  return (
    <g class="point-labels" text-anchor="middle">
      {labels}
    </g>
  );
}
