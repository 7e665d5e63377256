import type { Range } from "../chart/scale";
import type { XySeries } from "../chart/xy-option";
import { exported } from "../data/ask";
import type { Figure } from "../data/figure";
import { t } from "../ui/language";

/** A line as the API gives it. Null in every column marks a gap. */
export interface SampledLine {
  at_s: Figure[];
  values: Figure[];
  thinned: boolean;
}

/** The most that the API gives of one line, for a download. */
export const finest = exported ? {} : { columns: 20_000 };

/** One point for each entry, so that a hit's index is the line's too. */
export function pointsOf(line: SampledLine, xOf: (atS: number) => number): XySeries["points"] {
  let last = 0;
  return line.at_s.map((at, place) => [xOf((last = at ?? last)), line.values[place] ?? null]);
}

/** Those between two gaps, which a line would not show. */
export function lonePoints(points: XySeries["points"]): XySeries["points"] {
  const absent = (place: number) => (points[place]?.[1] ?? null) === null;
  return points.filter((_, place) => !absent(place) && absent(place - 1) && absent(place + 1));
}

/** The places of the points that are in view. */
export function placesInView(points: XySeries["points"], view: Range | undefined): number[] {
  return points.flatMap(([x, y], place) => (y !== null && (!view || (x >= view[0] && x <= view[1])) ? [place] : []));
}

export const thinningNote = exported
  ? t(
      "This copy holds a fixed resolution: long lines are thinned with their peaks kept, and zooming adds no samples.",
      "此副本的分辨率固定：较长的曲线已抽稀并保留峰值，缩放不会显示更多样本。",
    )
  : t(
      "Thinned to the lowest and highest sample of each short stretch: zoom in for those between.",
      "已抽稀，每一小段只保留最低与最高的样本：放大可查看其余样本。",
    );

export const zoomHint = t("Shift+wheel zooms, a drag pans.", "Shift+滚轮缩放，拖动平移。");

/** Sentences as one text. False leaves one out. */
export const sentences = (...all: (string | false)[]) => all.filter(Boolean).join(t(" ", ""));
