import type { Range } from "../chart/scale";
import type { Axis, Plot, XySeries } from "../chart/xy-option";
import { faintOpacity, levelSeries, tdpDash, type Level } from "../telemetry/marks";
import { lonePoints, pointsOf } from "../telemetry/sampled";
import { elapsedUnit, formatElapsed, formatUtc } from "../telemetry/time";
import { roleName, titleOf } from "../telemetry/words";
import { hardwareColor } from "../chart/look";
import { formatCount } from "../ui/format";
import { t } from "../ui/language";
import type { Entry, LineKind, Trace, TraceLine } from "./answers";

export const prefillDash = [2, 3];
const allInDash = [9, 3, 2, 3];
const dayMs = 86_400_000;

export type Clock = "utc" | "elapsed";
export type Phase = "before" | "in" | "after";

export interface Traced {
  entry: Entry;
  color: string;
  trace: Trace;
}

export interface DrawnLine extends Traced {
  line: TraceLine;
  /** The whole job. It has the cards, and is drawn faint. */
  faint: XySeries;
  strong: XySeries;
}

/** In milliseconds. */
export const originOf = (trace: Trace, clock: Clock) => (clock === "utc" ? trace.start_unix * 1000 : 0);

export function phaseOf({ window_first_s: first, window_last_s: last }: Trace, atS: number): Phase | undefined {
  if (first === null || last === null) return undefined;
  return atS < first ? "before" : atS > last ? "after" : "in";
}

function linesOf(traced: Traced, kind: LineKind, clock: Clock): DrawnLine[] {
  const { entry, color, trace } = traced;
  const origin = originOf(trace, clock);
  return trace.lines.map((line, place) => {
    const points = pointsOf(line, (at) => origin + at * 1000);
    const id = `${entry.point_id} ${place}`;
    const look = {
      color,
      overlaid: true,
      dash: (kind === "pools" ? line.name : line.role) === "prefill" ? prefillDash : [],
    };
    const inside = points.filter(([x]) => phaseOf(trace, (x - origin) / 1000) === "in");
    return {
      ...traced,
      line,
      faint: { id, ...look, points, width: kind === "gpus" ? 1 : 1.25, opacity: faintOpacity },
      strong: { id: `${id} in`, ...look, points: inside, width: kind === "gpus" ? 1 : 2.25, inert: true },
    };
  });
}

/** One for each hardware, or for each size of its pools. */
function levelsOf(lines: DrawnLine[], kind: LineKind, allIn: boolean): Level[] {
  const shared = new Map<string, { first: DrawnLine; pools: Set<string> }>();
  for (const each of lines) {
    const key = kind === "pools" ? `${each.entry.hardware} ${each.line.size}` : each.entry.hardware;
    const group = shared.get(key) ?? { first: each, pools: new Set() };
    shared.set(key, group);
    group.pools.add(each.line.name);
  }
  return [...shared.values()].flatMap(({ first: { entry, line }, pools }) => {
    const roles = [...pools].sort((a, b) => Number(b === "prefill") - Number(a === "prefill")).map(roleName);
    const name = entry.hardware_name + (kind === "pools" ? ` ${roles.join(" / ")} ×${line.size}` : "");
    const level = (what: string, watts: number | null, dash: number[]) =>
      watts === null
        ? []
        : [{ label: `${name} · ${what} ${formatCount(watts)} W`, watts, dash, color: hardwareColor(entry.hardware) }];
    return [
      ...level("TDP", line.tdp_w, tdpDash),
      ...level(t("all-in", "全口径"), allIn ? line.all_in_w : null, allInDash),
    ];
  });
}

function timeAxis(clock: Clock, range: Range): Axis {
  if (clock === "elapsed") {
    const title = titleOf({
      name: t("Time since the start of each trace", "距各曲线起点的时间"),
      unit: elapsedUnit(range[1] / 1000),
    });
    return { title, kind: "time", range, tick: (ms) => formatElapsed(ms / 1000) };
  }
  const days = [...new Set(range.map((ms) => formatUtc(ms).slice(0, 10)))].join(" – ");
  const tick = (ms: number) =>
    formatUtc(ms)
      .slice(range[1] - range[0] > dayMs ? 5 : 11)
      .replace(/(:\d\d):00$/, "$1");
  return { title: t(`UTC, ${days}`, `UTC 时间，${days}`), kind: "time", range, tick };
}

export function drawingOf(all: Traced[], kind: LineKind, clock: Clock, allIn: boolean) {
  const lines = all.flatMap((traced) => linesOf(traced, kind, clock));
  const across = [
    Math.min(...all.map(({ trace }) => originOf(trace, clock))),
    Math.max(...all.map(({ trace }) => originOf(trace, clock) + Math.max(trace.duration_s, 1) * 1000)),
  ] as const;
  const levels = levelsOf(lines, kind, allIn);
  const series = [...lines.map(({ faint }) => faint), ...lines.map(({ strong }) => strong)];
  const plot: Plot = {
    series: [...levels.map((level) => levelSeries(level, across)), ...series],
    x: timeAxis(clock, across),
    y: {
      title:
        kind === "pools"
          ? t("GPU power of the pool (W)", "资源池 GPU 功率（W）")
          : t("Power per GPU (W)", "每 GPU 功率（W）"),
    },
  };
  return { plot, lines, levels, dots: series.map((each) => ({ ...each, points: lonePoints(each.points) })) };
}
