import type { Figure, Point } from "../data/report";
import { throughputOf } from "./selection";

export interface Column {
  /** The figure's path in the report, which also names the sort order in the URL. */
  id: string;
  title: string;
  unit: string;
  value: (point: Point) => Figure;
}

function rate(title: string, tokens: "total" | "output", perGpu: boolean): Column {
  const { key } = throughputOf(tokens, perGpu);
  return { id: key, title, unit: perGpu ? "tok/s per GPU" : "tok/s", value: (point) => point[key] };
}

function latency(title: string, key: "ttft_ms" | "tpot_ms" | "e2e_ms", statistic: "p50" | "p99"): Column {
  return {
    id: `${key}.${statistic}`,
    title,
    unit: `${statistic}, ms`,
    value: (point) => point[key]?.[statistic] ?? null,
  };
}

export function figureColumns(perGpu: boolean): Column[] {
  return [
    {
      id: "interactivity_tokens_per_s",
      title: "Interactivity",
      unit: "tok/s per user",
      value: (point) => point.interactivity_tokens_per_s,
    },
    rate("Total", "total", perGpu),
    rate("Output", "output", perGpu),
    latency("TTFT", "ttft_ms", "p50"),
    latency("TTFT", "ttft_ms", "p99"),
    latency("TPOT", "tpot_ms", "p50"),
    latency("TPOT", "tpot_ms", "p99"),
    latency("E2E", "e2e_ms", "p50"),
  ];
}

export function whyAbsent(point: Point, column: Column): string | undefined {
  return point.absent[column.id.replace(/\..*/, "")];
}

const otherSortKeys: Partial<Record<string, (point: Point) => Figure>> = {
  curve: (point) => point.curve_id,
  load: ({ pressure }) => pressure.requests_per_s ?? pressure.speedup ?? pressure.concurrency,
  requests: (point) => point.requests.completed,
};

/** `order` is a column's id, after a "-" to descend. Absent figures go last either way. */
export function sorted(points: Point[], columns: Column[], order: string): Point[] {
  const [id, direction] = order.startsWith("-") ? [order.slice(1), -1] : [order, 1];
  const key = Object.hasOwn(otherSortKeys, id) ? otherSortKeys[id] : columns.find((column) => column.id === id)?.value;
  if (!key) return points;
  return [...points].sort((first, second) => {
    const [a, b] = [key(first), key(second)];
    return a === null || b === null ? Number(a === null) - Number(b === null) : (a - b) * direction;
  });
}
