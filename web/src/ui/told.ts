import { chinese } from "./language";
import labels from "./phrases/labels.json";
import powerSteps from "./phrases/power-steps.json";
import power from "./phrases/power.json";
import refusals from "./phrases/refusals.json";
import telemetry from "./phrases/telemetry.json";
import verdicts from "./phrases/verdicts.json";

// The program words its sentences in English, and the store keeps them so. A phrase book gives each one's pattern,
// with {} for what varies, and its Chinese, with {0} for the first such part as it is or <0> for it translated too.

/** What stands for each {}, if the text fits the pattern's fixed `pieces`. */
function partsIn(text: string, [first = "", ...rest]: string[]): string[] | undefined {
  if (!text.startsWith(first)) return undefined;
  const parts = [];
  let from = first.length;
  for (const [place, piece] of rest.entries()) {
    const at = place === rest.length - 1 ? text.length - piece.length : text.indexOf(piece, from);
    if (at < from || !text.startsWith(piece, at)) return undefined;
    parts.push(text.slice(from, at));
    from = at + piece.length;
  }
  return from === text.length ? parts : undefined;
}

const deepest = 6;

/** Whole sentences are tried first, then patterns with a fixed start, then the rest. What none fits stays English. */
function translatorOf(book: Record<string, string>): (english: string) => string {
  const whole = new Map(Object.entries(book));
  const patterns = [...whole]
    .map(([english, wording]) => ({ pieces: english.split("{}"), wording }))
    .sort((a, b) => Number(a.pieces[0] === "") - Number(b.pieces[0] === ""));
  const translate = (english: string, depth: number): string => {
    if (whole.has(english) || depth > deepest) return whole.get(english) ?? english;
    for (const { pieces, wording } of patterns) {
      const parts = partsIn(english, pieces);
      if (!parts) continue;
      return wording.replace(/([{<])(\d)[}>]/g, (_, bracket: string, place: string) => {
        const part = parts[Number(place)] ?? "";
        return bracket === "<" ? translate(part, depth + 1) : part;
      });
    }
    return english;
  };
  return (english) => (chinese ? translate(english, 0) : english);
}

/** A reason, note or refusal of the program's, in the page's language. */
export const told = translatorOf({ ...verdicts, ...telemetry, ...power, ...refusals });

/** A part of a step of `wattmark power --explain`. */
export const toldStep = translatorOf({ ...power, ...powerSteps });

/** The label of a study, a workload or a load. Names in it stay as they are. */
export const toldLabel = translatorOf(labels);
