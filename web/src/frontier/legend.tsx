import { Words } from "../ui/words";
import { cross, Mark } from "./marks";
import type { DrawnCurve } from "./selection";

interface Props {
  curves: DrawnCurve[];
  hidden: number[];
  frontier: boolean;
  invalid: boolean;
  onHide: (hidden: number[]) => void;
}

/** With all shown a click leaves one alone, on the last one shown it restores all, and otherwise it toggles. */
function hiddenAfterClick(all: number[], hidden: number[], id: number): number[] {
  if (hidden.length === 0) return all.filter((other) => other !== id);
  if (hidden.includes(id)) return hidden.filter((other) => other !== id);
  return hidden.length === all.length - 1 ? [] : [...hidden, id];
}

export function Legend({ curves, hidden, frontier, invalid, onHide }: Props) {
  const all = curves.map((curve) => curve.id);
  return (
    <div class="legend" role="group" aria-label="Curves shown">
      {curves.map(({ id, label, style, line }) => (
        <button
          type="button"
          aria-pressed={!hidden.includes(id)}
          onClick={() => onHide(hiddenAfterClick(all, hidden, id))}
        >
          <Mark {...style} />
          <Words text={label} />
          {line.length === 0 && <small>no usable point</small>}
        </button>
      ))}
      {frontier && (
        <span>
          <i class="frontier-key" />
          Frontier
        </span>
      )}
      {invalid && (
        <span>
          <Mark colorVariable="--bad" shape={cross} />
          Invalid
        </span>
      )}
    </div>
  );
}
