import { exported } from "../data/ask";
import { perUser } from "../planner/parts";
import type { Controls } from "../planner/plan";
import { formatFigure } from "../ui/format";
import { t } from "../ui/language";

const stopCount = 120;

/** Spaced by ratio, since frontiers span orders of magnitude, and all within what was measured. */
function stopsOf({ least_tokens_per_s: least, most_tokens_per_s: most, targets_tokens_per_s: grid }: Controls) {
  if (exported || least === null || most === null) return grid;
  const spaced = Array.from({ length: stopCount }, (_, place) => least * (most / least) ** (place / stopCount));
  const round = spaced.map((stop) => Number(stop.toPrecision(stop < 100 && most > 2 * least ? 2 : 3)));
  return [...new Set([...round.filter((stop) => stop >= least && stop <= most), ...grid])].sort((a, b) => a - b);
}

export function TargetSlider(props: { controls: Controls; value: number; onChange: (target: number) => void }) {
  const stops = stopsOf(props.controls);
  const next = stops.findIndex((stop) => stop >= props.value);
  const reading = `${formatFigure(props.value)} ${perUser}`;
  return (
    <div class="target-slider">
      <span aria-hidden="true">
        <span>{formatFigure(stops[0])}</span>
        <strong>{reading}</strong>
        <span>{formatFigure(stops.at(-1))}</span>
      </span>
      <input
        type="range"
        aria-label={t("Target interactivity", "目标交互性")}
        aria-valuetext={reading}
        max={stops.length - 1}
        value={next < 0 ? stops.length - 1 : next}
        onInput={(event) => props.onChange(stops[event.currentTarget.valueAsNumber] ?? props.value)}
      />
    </div>
  );
}
