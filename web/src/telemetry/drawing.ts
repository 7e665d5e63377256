import { colorAt, dashAt, type Look } from "../chart/look";
import type { Plot, XySeries } from "../chart/xy-option";
import type { Figure } from "../data/figure";
import { formatCount } from "../ui/format";
import { t } from "../ui/language";
import type { Lines, LinkedPoint, Series, ServerMetric } from "./answers";
import { levelSeries, mostFineLines, tdpDash, type Level } from "./marks";
import { lonePoints, pointsOf, type SampledLine } from "./sampled";
import { elapsedUnit, formatElapsed } from "./time";
import type { Settings } from "./use-settings";
import { chipName, meanName, readingOf, serverQuantity, titleOf, type Quantity } from "./words";

export const meanLook: Look = { color: "--text", dash: [] };
export const serverLook: Look = { color: "--violet", dash: [] };

export function chipLook(place: number, count: number): Look {
  // The last colour is too like the server's violet.
  return { color: colorAt(place % 11), dash: count > mostFineLines ? [] : dashAt(place) };
}

/** Units of x in a second. A log without times counts samples. */
export const xPerSecond = (series: Series) => (series.clock === "none" ? 1 : 1000);

export interface DrawnLine extends XySeries {
  name: string;
  /** The CSV's name for what it measures, ending in its unit. */
  key: string;
  quantity: Quantity;
  thinned: boolean;
  contributors?: Figure[];
}

export interface Overlay {
  metric: ServerMetric;
  line: SampledLine;
  offsetS: number;
}

function tdpLevels(points: LinkedPoint[], { kind, reading }: Settings): Level[] {
  const byHardware = new Map(points.map(({ hardware_name, tdp_w }) => [hardware_name, tdp_w]));
  return [...byHardware].flatMap(([name, watts]) =>
    kind === "gpu" && reading === "power_w" && watts !== null
      ? [{ label: `${name ?? ""} TDP ${formatCount(watts)} W`, watts, color: "--text-soft", dash: tdpDash }]
      : [],
  );
}

export function drawingOf(series: Series, points: LinkedPoint[], settings: Settings, lines: Lines, overlay?: Overlay) {
  const scale = xPerSecond(series);
  const quantity = readingOf(settings.reading);
  const drawn = (line: SampledLine, offsetS = 0) => ({
    key: settings.reading,
    quantity,
    overlaid: true,
    thinned: line.thinned,
    points: pointsOf(line, (at) => (at + offsetS) * scale),
  });
  const chipLines = settings.chips.flatMap((chip, place): DrawnLine[] => {
    const line = lines.chips.find((each) => each.chip === chip.chip);
    if (!line || settings.lines === "mean" || !settings.shown.includes(chip)) return [];
    const { color, dash } = chipLook(place, settings.chips.length);
    const look = {
      color,
      width: settings.shown.length > mostFineLines ? 1 : 1.5,
      opacity: settings.lines === "both" ? 0.55 : 1,
    };
    return [
      { id: `chip ${chip.id}`, name: chipName(chip), ...look, ...(settings.windowS > 0 && { dash }), ...drawn(line) },
    ];
  });
  const all = [...chipLines];
  if (lines.mean && settings.lines !== "chips")
    all.push({
      id: "mean",
      name: meanName,
      ...meanLook,
      width: 3,
      ...drawn(lines.mean),
      contributors: lines.mean.chips,
    });
  const server = overlay && serverQuantity(overlay.metric);
  if (overlay && server) {
    const line = { ...drawn(overlay.line, overlay.offsetS), key: overlay.metric.metric, quantity: server };
    all.push({ id: "server", name: server.name, ...serverLook, onRight: true, ...line });
  }

  const across = [0, Math.max(series.duration_s, 1) * scale] as const;
  const levels = tdpLevels(points, settings);
  const plot: Plot = {
    series: [...levels.map((level) => levelSeries(level, across)), ...all],
    x:
      series.clock === "none"
        ? { title: t("Sample number", "样本序号"), range: across, step: 1 }
        : {
            title: titleOf({
              name: t("Time since the first sample", "距首个样本的时间"),
              unit: elapsedUnit(series.duration_s),
            }),
            kind: "time",
            range: across,
            tick: (ms) => formatElapsed(ms / 1000),
          },
    y: { title: titleOf(quantity), fitted: settings.reading === "energy_counter_j" },
    ...(server && { right: { title: titleOf(server) } }),
  };
  const dots = all.map((line) => (line.dash ? { ...line, points: lonePoints(line.points) } : line));
  return { plot, lines: all, levels, dots };
}
