import { distinct } from "../ci/lists";
import { exported } from "../data/ask";
import type { Figure } from "../data/figure";
import { useAnswer } from "../data/use-answer";
import type { Selection } from "./selection";
import type { Trace } from "./traces";
import { requestOf } from "./use-scope";

/** The answer of /frontier/rulers. */
interface Table {
  x: number[];
  curves: { series: string; metric: string; y: Figure[] }[];
  pairs: { a: number; b: number; places: number[]; ratios: number[] }[];
}

export interface Span {
  a: Trace;
  b: Trace;
  /** Where it is wanted, inside both curves' ranges. */
  wanted: number;
}

export interface Reading {
  x: number;
  upper: Trace;
  lower: Trace;
  high: number;
  low: number;
  ratio: number;
}

/** What the planner reads between pairs of curves: at the wanted xs, or in a static copy on a grid. */
export function useReadings(selection: Selection, spans: Span[]) {
  const { study, scope, variants, key } = selection;
  const answer = useAnswer<Table>(spans.length > 0 ? "/frontier/rulers" : null, {
    ...requestOf(study, scope),
    superseded: null,
    metric: variants.length > 0 ? variants.map((variant) => variant.key).sort() : key,
    ...(!exported && {
      series: distinct(spans.flatMap(({ a, b }) => [a.series.name, b.series.name])),
      at: distinct(spans.map(({ wanted }) => wanted)),
    }),
  });
  const { x: xs = [], curves = [], pairs = [] } = answer.body ?? {};
  const placeOf = ({ series, variant }: Trace) =>
    curves.findIndex((curve) => curve.series === series.name && curve.metric === (variant?.key ?? key));

  const readingsOf = ({ a, b }: Span): Reading[] => {
    const [first, second] = [placeOf(a), placeOf(b)];
    const pair = pairs.find((each) => each.a === Math.min(first, second) && each.b === Math.max(first, second));
    return (pair?.places ?? []).map((place, nth) => {
      const [ofA, ofB] = [curves[first]?.y[place] ?? NaN, curves[second]?.y[place] ?? NaN];
      const sides =
        ofA >= ofB ? { upper: a, lower: b, high: ofA, low: ofB } : { upper: b, lower: a, high: ofB, low: ofA };
      return { x: xs[place] ?? NaN, ratio: pair?.ratios[nth] ?? NaN, ...sides };
    });
  };
  return { readingsOf, waiting: answer.waiting, error: answer.error };
}
