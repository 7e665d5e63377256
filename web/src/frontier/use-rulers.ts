import { useState } from "preact/hooks";
import type { Range } from "../chart/scale";
import { exported } from "../data/ask";
import { t } from "../ui/language";
import { useQuery } from "../ui/use-query";
import type { Selection } from "./selection";
import type { Trace } from "./traces";
import { useReadings, type Reading, type Span } from "./use-readings";

const mostRulers = 8;

interface Entry {
  x: number;
  a: string;
  b: string;
}

interface Placed extends Span {
  /** Among the link's entries. */
  place: number;
  /** Where both curves exist. */
  range: Range;
}

export interface Ruler extends Placed, Reading {
  /** The xs that it can stand at, if not at any. */
  stops: number[] | undefined;
}

function parse(text: string): Entry[] {
  const entries = text.split(";").flatMap((entry) => {
    const [x = "", a = "", b = "", ...rest] = entry.split("|");
    const sound = x.trim() !== "" && Number.isFinite(Number(x)) && a !== "" && b !== "" && a !== b && rest.length === 0;
    return sound ? [{ x: Number(x), a, b }] : [];
  });
  return entries.slice(-mostRulers);
}

function rulerBetween(a: Trace | undefined, b: Trace | undefined, wanted: number, place: number): Placed | undefined {
  if (!a?.curve || !b?.curve) return undefined;
  const [xs, others] = [a.curve.x, b.curve.x];
  const range = [Math.max(xs[0] ?? NaN, others[0] ?? NaN), Math.min(xs.at(-1) ?? NaN, others.at(-1) ?? NaN)] as const;
  if (!(range[0] <= range[1])) return undefined;
  return { place, a, b, range, wanted: Math.max(range[0], Math.min(wanted, range[1])) };
}

function rulerOf(placed: Placed, readings: Reading[]): Ruler[] {
  const away = ({ x }: Reading) => Math.abs(x - placed.wanted);
  const [nearest] = [...readings].sort((a, b) => away(a) - away(b));
  return nearest ? [{ ...placed, ...nearest, stops: exported ? readings.map(({ x }) => x) : undefined }] : [];
}

export function useRulers(selection: Selection, traces: Trace[]) {
  const [query, setQuery] = useQuery();
  const [picked, setPicked] = useState<string>();
  const [apart, setApart] = useState(false);
  const [dragged, setDragged] = useState<{ place: number; x: number }>();
  const entries = parse(query.get("i_rulers") ?? "");
  const on = query.has("i_rulers");
  const find = (id: string | undefined) => traces.find((trace) => trace.id === id);
  const first = on ? find(picked) : undefined;
  const placed = entries.flatMap(
    ({ x, a, b }, place) => rulerBetween(find(a), find(b), dragged?.place === place ? dragged.x : x, place) ?? [],
  );
  const { readingsOf, waiting, error } = useReadings(selection, placed);
  const rulers = placed.flatMap((each) => rulerOf(each, readingsOf(each)));

  const save = (next: Entry[], how?: "replace") => {
    const words = next.slice(-mostRulers).map(({ x, a, b }) => `${Number(x.toPrecision(6))}|${a}|${b}`);
    setQuery({ i_rulers: words.join(";") }, how);
  };

  const hint = apart
    ? t("Those two curves share no x. Pick two others.", "这两条曲线没有共同的横轴范围，请另选两条。")
    : first
      ? t("Now click the curve to compare it with.", "再点击要与之比较的曲线。")
      : t("Click two curves, or press Enter on a point of each.", "点击两条曲线，或在各自的点上按 Enter。");
  return {
    on,
    first,
    hint,
    rulers,
    waiting,
    error,
    unread: !waiting && rulers.length < placed.length,
    turn: (wanted: boolean) => {
      setPicked(undefined);
      setApart(false);
      setQuery({ i_rulers: wanted ? "" : null });
    },
    pick: (trace: Trace, x: number) => {
      const second = first !== undefined && first !== trace;
      const ruler = second ? rulerBetween(first, trace, x, 0) : undefined;
      setPicked(first ? undefined : trace.id);
      setApart(second && !ruler);
      if (first && ruler) save([...entries, { x: ruler.wanted, a: first.id, b: trace.id }]);
    },
    /** The URL follows only when a drag ends, since browsers limit how often it may change. */
    drag: (place: number, x: number) => setDragged({ place, x }),
    move: (place: number, x: number) => {
      save(
        entries.map((entry, at) => (at === place ? { ...entry, x } : entry)),
        "replace",
      );
      setDragged(undefined);
    },
    remove: (place: number) => save(entries.filter((_, at) => at !== place)),
  };
}

export type Rulers = ReturnType<typeof useRulers>;
