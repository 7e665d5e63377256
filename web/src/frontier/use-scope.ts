import { exported, type Parameters } from "../data/ask";
import { priceWords } from "../planner/tariff";
import type { Study } from "../study/use-study";
import { useQuery } from "../ui/use-query";
import { xAxes, type XAxis } from "./answer";

/** The choices that decide which answer is asked for. */
export interface Scope {
  x: XAxis;
  percentile: "p90" | "p75";
  date: string | undefined;
  run: string | undefined;
  comparedDates: string[];
  byCase: boolean;
  /** $ per GPU-hour, by hardware. */
  prices: Map<string, number>;
  superseded: boolean;
}

/** The parameters that mean nothing in another study. */
export const studyParameters = [
  "point",
  "trace",
  "i_date",
  "i_run",
  "i_dates",
  "i_gpus",
  "i_prec",
  "i_hide",
  "i_rulers",
  "i_cases",
];

const mostComparedDates = 16;

/** Own cases on one kind of hardware would otherwise be a single curve. */
export const usuallyByCase = (study: Study) => study.own_points === study.points && study.hardware.length <= 1;
export const xAxesOf = (study: Study) => xAxes.filter((x) => !study.agentic || x !== "ttft-p99");

export function useScope(study: Study): Scope {
  const [query] = useQuery();
  // A static copy holds only the newest curves, at the listed prices.
  const served = exported ? new URLSearchParams() : query;
  const run = study.runs.find(({ id }) => id === served.get("i_run"))?.id;
  const cases = query.get("i_cases");
  const prices = served.getAll("i_price").flatMap((entry) => {
    const [, hardware = "", price] = /^(.*)=([^=]+)$/.exec(entry) ?? [];
    const fits = Number.isFinite(Number(price)) && Number(price) > 0;
    return fits && study.hardware.includes(hardware) ? [[hardware, Number(price)] as const] : [];
  });
  const compared = study.dates.filter((date) => served.getAll("i_dates").includes(date));
  return {
    x: xAxesOf(study).find((x) => x === query.get("i_x")) ?? "interactivity",
    percentile: study.agentic && query.get("i_pctl") === "p75" ? "p75" : "p90",
    date: run === undefined ? study.dates.find((date) => date === served.get("i_date")) : undefined,
    run,
    comparedDates: compared.slice(-mostComparedDates),
    byCase: study.own_points > 0 && (cases === "1" || (cases !== "0" && usuallyByCase(study))),
    prices: new Map(prices),
    superseded: served.get("superseded") === "shown",
  };
}

export function requestOf(study: Study, scope: Scope): Parameters {
  const newest = scope.comparedDates.length > 0 && scope.run === undefined ? study.dates.at(-1) : undefined;
  return {
    study: study.label,
    x: scope.x,
    percentile: scope.percentile === "p75" ? "p75" : null,
    date: [scope.date ?? newest ?? [], scope.comparedDates].flat(),
    run: scope.run,
    by_case: scope.byCase || null,
    price: priceWords(scope.prices),
    superseded: scope.superseded || null,
  };
}
