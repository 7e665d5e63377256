import { useMemo } from "preact/hooks";
import { ChartPanel } from "../chart/chart-panel";
import { Key, Legend } from "../chart/legend";
import { circle } from "../chart/look";
import type { Range, Scales } from "../chart/scale";
import { XyChart } from "../chart/xy-chart";
import { ask, exported, targetOf, type Parameters } from "../data/ask";
import { useAnswer } from "../data/use-answer";
import type { Cell } from "../ui/download";
import { t } from "../ui/language";
import { Answered, Empty, Trouble } from "../ui/notices";
import type { Lines, LinkedPoint, Series } from "./answers";
import { SampleCard } from "./card";
import { Controls } from "./controls";
import { chipLook, drawingOf, meanLook, serverLook, xPerSecond, type DrawnLine } from "./drawing";
import { Dots, LevelLabels, Lines as LinePaths } from "./marks";
import { finest, placesInView, sentences, thinningNote, zoomHint, type SampledLine } from "./sampled";
import { formatUtc } from "./time";
import { useDetail, useSettled } from "./use-detail";
import { useServer, type Server } from "./use-server";
import type { Settings } from "./use-settings";
import { chipName, kinds, meanName, readingOf, serverQuantity, windowName } from "./words";

interface Props {
  series: Series;
  /** Those whose hardware gives the TDP. */
  points: LinkedPoint[];
  pointId: number | undefined;
  settings: Settings;
}

function linesQuestion({ kind, reading, windowS, lines, chips, shown }: Settings): Parameters {
  const hide = chips.filter((chip) => !shown.includes(chip)).map(({ chip }) => chip);
  return { kind, reading, window_s: windowS, ...(!exported && { lines, hide }) };
}

function captionOf(series: Series, settings: Settings, server: Server, thinned: boolean): string {
  const start = series.start_unix === null ? undefined : formatUtc(series.start_unix * 1000);
  return sentences(
    series.points.some(({ simulated }) => simulated) && t("Simulated.", "模拟数据。"),
    t(`Recorded by ${series.collector || "an unknown collector"}.`, `采集器：${series.collector || "未知"}。`),
    start !== undefined && t(`It starts at ${start} UTC.`, `开始于 ${start} UTC。`),
    series.time_zone_assumed && t("The log names no time zone, so UTC is assumed.", "日志未注明时区，按 UTC 处理。"),
    series.clock === "none" &&
      t("The log has no times, so it has no rolling average.", "日志没有时间，因此没有滑动平均。"),
    kinds[settings.kind]?.covers ?? false,
    settings.windowS > 0 &&
      t(`A centred rolling average over ${settings.windowS} s.`, `以 ${settings.windowS} 秒为窗口的居中滑动平均。`),
    exported &&
      settings.lines !== "chips" &&
      t("In this copy the mean covers all chips, hidden or not.", "此副本中的均值包含全部芯片，无论是否隐藏。"),
    server.chosen !== undefined &&
      (server.byClock
        ? t("The server's line is aligned by wall clock.", "服务器曲线按实际时间对齐。")
        : t(
            "For lack of a wall clock, the server's line is aligned to the start of the telemetry.",
            "由于缺少实际时间，服务器曲线与遥测起点对齐。",
          )),
    thinned && thinningNote,
    zoomHint,
  );
}

function csvOf(series: Series, lines: DrawnLine[], view: Range | undefined): Cell[][] {
  const rows = lines.flatMap((line) =>
    placesInView(line.points, view).map((place) => {
      const [x = 0, value] = line.points[place] ?? [];
      const utc = series.start_unix === null ? null : formatUtc(series.start_unix * 1000 + x);
      const at = Number((x / xPerSecond(series)).toFixed(3));
      return [series.name, line.name, at, utc, line.key, value, line.contributors?.[place]];
    }),
  );
  return [["series", "line", series.clock === "none" ? "sample" : "at_s", "utc", "metric", "value", "chips"], ...rows];
}

function WindowBand({ range, scales }: { range: Range; scales: Scales }) {
  const [least, most] = scales.x.pixels;
  const [left = 0, right = 0] = range.map((at) => Math.min(Math.max(scales.x.pixel(at * 1000), least), most));
  const [bottom, top] = scales.y.pixels;
  return <rect class="window-band" x={left} y={top} width={right - left} height={bottom - top} />;
}

/** Of a lone point: a sweep's windows would tile the chart. */
function windowOf(points: LinkedPoint[]): Range | undefined {
  const { window_start_s: start = null, window_end_s: end = null } = points[0] ?? {};
  return points.length === 1 && start !== null && end !== null ? [start, end] : undefined;
}

export function SeriesChart({ series, points, pointId, settings: chosen }: Props) {
  const server = useServer(pointId, series);
  const path = `/telemetry/series/${series.id}/lines`;
  const held = series.windows_s.length > 0;
  const whole = useAnswer<Lines>(held ? path : null, linesQuestion(chosen));
  const serverPath = server.chosen ? `${server.path ?? ""}/line` : null;
  const serverQuestion = {
    metric: server.chosen?.metric,
    endpoint: server.chosen?.endpoint === "" ? null : server.chosen?.endpoint,
    window_s: chosen.windowS,
  };
  const serverWhole = useAnswer<SampledLine>(serverPath, serverQuestion);
  const serverLine = serverWhole.waiting ? undefined : serverWhole.body;
  const settings = useSettled(chosen, whole.waiting);
  const question = linesQuestion(settings);

  const askFor = (lines: Parameters, overlay: Parameters) =>
    Promise.all([
      ask<Lines>(targetOf(path, { ...question, ...lines })),
      serverPath !== null && serverLine
        ? ask<SampledLine>(targetOf(serverPath, { ...serverQuestion, ...overlay }))
        : undefined,
    ]);
  const asked = JSON.stringify([
    question,
    settings.lines,
    settings.shown.map(({ chip }) => chip),
    serverLine && serverQuestion,
  ]);
  const coarse = [...(whole.body?.chips ?? []), whole.body?.mean, serverLine].some((line) => line?.thinned === true);
  const zoom = useDetail(whole.body && path, coarse ? asked : null, (range) => {
    const [from = 0, to = 0] = range.map((x) => x / xPerSecond(series));
    return askFor({ from_s: from, to_s: to }, { from_s: from - server.offsetS, to_s: to - server.offsetS });
  });

  const [lines, overlaid] = zoom.detail ?? [whole.body, serverLine];
  const drawing = useMemo(() => {
    const overlay = server.chosen && overlaid && { metric: server.chosen, line: overlaid, offsetS: server.offsetS };
    return lines && drawingOf(series, points, settings, lines, overlay);
  }, [series, pointId, lines, overlaid, asked]);
  const band = windowOf(points);
  const title = t(`${readingOf(settings.reading).name} over time`, `${readingOf(settings.reading).name}随时间的变化`);
  const entries = chosen.chips.map((chip, place) => {
    const { color, dash } = chipLook(place, chosen.chips.length);
    return { id: chip.id, label: chipName(chip), color, ...(chosen.windowS > 0 ? { dash } : { shape: circle }) };
  });
  const downloads = drawing && {
    csv: () => csvOf(series, drawing.lines, zoom.view),
    json: async () => {
      const [all, overlay] = await askFor({ ...finest, hide: null }, finest);
      return { series, ...question, hide: undefined, lines: all, server: overlay && { ...serverQuestion, ...overlay } };
    },
  };

  return (
    <div class="sampled" aria-busy={zoom.waiting || server.waiting || serverWhole.waiting}>
      <ChartPanel
        title={title}
        caption={captionOf(series, settings, server, drawing?.lines.some((line) => line.thinned) ?? false)}
        picture={drawing !== undefined}
        {...downloads}
      >
        <Controls settings={chosen} server={server} />
        {serverWhole.error && <Trouble error={serverWhole.error} />}
        <Legend entries={entries} visibility={chosen.visibility} />
        <Legend>
          {chosen.lines !== "chips" && <Key label={meanName} {...meanLook} />}
          {server.chosen && <Key label={serverQuantity(server.chosen).name} {...serverLook} />}
          {band && <Key label={windowName} color="--window-band" />}
        </Legend>
        {!held && (
          <Empty>
            {t(
              "This copy had no room for these samples. `wattmark serve` shows them.",
              "此副本未能容纳这些样本，请使用 `wattmark serve` 查看。",
            )}
          </Empty>
        )}
        <Answered answer={whole}>
          {() =>
            drawing && (
              <XyChart
                plot={drawing.plot}
                label={title}
                subject={path}
                zoomOnlyX
                onZoom={zoom.onZoom}
                card={(hit) => (
                  <SampleCard hit={hit} lines={drawing.lines} series={series} windowS={settings.windowS} />
                )}
                overlay={(scales) => (
                  <>
                    {band && <WindowBand range={band} scales={scales} />}
                    <Dots series={drawing.dots} scales={scales} />
                    <LinePaths series={drawing.lines} scales={scales} />
                    <LevelLabels levels={drawing.levels} scales={scales} />
                  </>
                )}
              />
            )
          }
        </Answered>
      </ChartPanel>
    </div>
  );
}
