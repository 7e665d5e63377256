import { within, type Scales } from "../chart/scale";
import { pixelOfEvent, type Pixel } from "../chart/surface";
import { exported } from "../data/ask";
import { formatFigure, formatFixed } from "../ui/format";
import { t } from "../ui/language";
import { Trouble } from "../ui/notices";
import { Clipped, pixelsOf } from "./overlays";
import { traceName, type Trace } from "./traces";
import type { Ruler, Rulers } from "./use-rulers";

const keyStepPx = 8;

function pixelOf(event: MouseEvent): Pixel {
  const target = event.currentTarget as Element;
  return pixelOfEvent(event, target.closest(".overlay") ?? target);
}

function distanceTo(line: [number, number][], { left, top }: Pixel): number {
  const distances = line.map(([x, y], place) => {
    const [nextX, nextY] = line[place + 1] ?? [x, y];
    const [across, down] = [nextX - x, nextY - y];
    const along = ((left - x) * across + (top - y) * down) / Math.max(across ** 2 + down ** 2, Number.EPSILON);
    const share = Math.max(0, Math.min(along, 1));
    return Math.hypot(x + share * across - left, y + share * down - top);
  });
  return Math.min(...distances);
}

const ratioText = ({ ratio }: Ruler) => `${formatFixed(ratio, 2)}x`;

function sentence(ruler: Ruler): string {
  const [{ upper, lower, x, high, low }, ratio] = [ruler, ratioText(ruler)];
  const [a, b] = [`${traceName(upper)} (${formatFigure(high)})`, `${traceName(lower)} (${formatFigure(low)})`];
  return t(`At ${formatFigure(x)}, ${a} is ${ratio} ${b}`, `在 ${formatFigure(x)} 处，${a} 是 ${b} 的 ${ratio}`);
}

function RulerLine({ ruler, rulers, scales }: { ruler: Ruler; rulers: Rulers; scales: Scales }) {
  const [x, top, bottom] = [scales.x.pixel(ruler.x), scales.y.pixel(ruler.high), scales.y.pixel(ruler.low)];
  if (!within(x, scales.x.pixels)) return null;
  const held = (event: PointerEvent) => (event.currentTarget as Element).hasPointerCapture(event.pointerId);
  const onKeyDown = (event: KeyboardEvent) => {
    const step = event.key === "ArrowRight" ? keyStepPx : event.key === "ArrowLeft" ? -keyStepPx : 0;
    const next = ruler.stops
      ? (ruler.stops[ruler.stops.indexOf(ruler.x) + Math.sign(step)] ?? ruler.x)
      : scales.x.value(scales.x.pixel(ruler.wanted) + step);
    if (step !== 0) rulers.move(ruler.place, next);
    else if (event.key === "Delete") rulers.remove(ruler.place);
    else return;
    event.preventDefault();
  };
  const onLeft = x > scales.x.pixels[1] - 60;
  const middle = Math.max(scales.y.pixels[1] + 14, Math.min((top + bottom) / 2 + 5, scales.y.pixels[0] - 4));
  return (
    <g
      class="ruler"
      role="slider"
      tabindex={0}
      aria-label={t("Ruler", "标尺")}
      aria-valuenow={ruler.x}
      aria-valuemin={ruler.range[0]}
      aria-valuemax={ruler.range[1]}
      aria-valuetext={sentence(ruler)}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={(event) => held(event) && rulers.drag(ruler.place, scales.x.value(pixelOf(event).left))}
      onPointerUp={() => rulers.move(ruler.place, ruler.wanted)}
    >
      <rect x={x - 8} y={top - 8} width={16} height={bottom - top + 16} />
      <path d={`M${x - 6} ${top}h12M${x} ${top}V${bottom}M${x - 6} ${bottom}h12`} />
      <text x={x + (onLeft ? -9 : 9)} y={middle} text-anchor={onLeft ? "end" : "start"}>
        {ratioText(ruler)}
      </text>
    </g>
  );
}

/** The rulers, and a wide invisible twin of each curve to click on. */
export function RulerLayer({ traces, rulers, scales }: { traces: Trace[]; rulers: Rulers; scales: Scales }) {
  const lines = traces.flatMap((trace) =>
    trace.curve ? [{ trace, line: pixelsOf(scales, trace.curve.x, trace.curve.y) }] : [],
  );
  // Twins overlap where curves are close, and the one on top need not be the one that was meant.
  const pickNearest = (event: MouseEvent) => {
    const pixel = pixelOf(event);
    const distances = lines.map(({ line }) => distanceTo(line, pixel));
    const nearest = lines[distances.indexOf(Math.min(...distances))];
    if (nearest) rulers.pick(nearest.trace, scales.x.value(pixel.left));
  };
  return (
    <Clipped scales={scales}>
      {lines.map(({ trace, line }) => (
        <polyline
          key={trace.id}
          class={trace === rulers.first ? "ruler-target picked" : "ruler-target"}
          points={line.join(" ")}
          style={{ stroke: `var(${trace.color})` }}
          onClick={pickNearest}
        />
      ))}
      {rulers.rulers.map((ruler) => (
        <RulerLine key={ruler.place} ruler={ruler} rulers={rulers} scales={scales} />
      ))}
    </Clipped>
  );
}

export function RulerList({ rulers }: { rulers: Rulers }) {
  return (
    <ul class="remarks rulers" aria-busy={rulers.waiting}>
      <li aria-live="polite">
        {rulers.hint}{" "}
        {exported && t("In this copy a ruler stops at round values.", "此副本中的标尺只能停在整齐的数值上。")}
      </li>
      {rulers.unread && (
        <li>
          {rulers.error && !exported ? (
            <Trouble error={rulers.error} />
          ) : exported ? (
            t(
              "This copy has no ratio for those curves; `wattmark serve` has.",
              "此副本没有这两条曲线的比值，请使用 `wattmark serve`。",
            )
          ) : (
            t("A curve is at 0 there, so there is no ratio.", "有一条曲线在该处为 0，因此没有比值。")
          )}
        </li>
      )}
      {rulers.rulers.map((ruler) => (
        <li key={ruler.place}>
          {sentence(ruler)}{" "}
          <button type="button" class="text-button" onClick={() => rulers.remove(ruler.place)}>
            {t("Remove", "移除")}
          </button>
        </li>
      ))}
    </ul>
  );
}
