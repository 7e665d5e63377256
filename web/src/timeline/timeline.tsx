import { useMemo } from "preact/hooks";
import { ChartPanel } from "../chart/chart-panel";
import { Key, Legend, useVisibility } from "../chart/legend";
import type { Range } from "../chart/scale";
import { XyChart } from "../chart/xy-chart";
import { exported } from "../data/ask";
import { useAnswer } from "../data/use-answer";
import { useRunName } from "../runs/use-run-name";
import { Dots, faintOpacity, LevelLabels, Lines } from "../telemetry/marks";
import { finest, placesInView, sentences, thinningNote, zoomHint } from "../telemetry/sampled";
import { formatUtc } from "../telemetry/time";
import { useDetail, useSettled } from "../telemetry/use-detail";
import { roleName } from "../telemetry/words";
import { Segmented, Switch } from "../ui/controls";
import type { Cell } from "../ui/download";
import { t } from "../ui/language";
import { Answered, Empty } from "../ui/notices";
import { setQuery, useChoice, useQuery, useSwitch } from "../ui/use-query";
import type { Entry, LineKind } from "./answers";
import { TraceCard } from "./card";
import { drawingOf, originOf, phaseOf, prefillDash, type Clock, type DrawnLine, type Traced } from "./drawing";
import { entryName, groupOf, runsToLoad, type OverlayColors } from "./selection";
import { TraceLabels } from "./trace-labels";
import { UndrawnList, type Undrawn } from "./undrawn";
import { askTraces, traceQuestion, useTraces } from "./use-traces";

interface Props {
  /** Of the selected points whose power was validated. */
  pointIds: readonly number[];
  /** From the id of an unofficial run to its colour variable. */
  overlayColors: OverlayColors;
}

/** More would not fit a request's line, so then all validated points are asked for. */
const mostNamed = 300;
const title = t("Power timeline", "功率时间线");

function captionOf(lines: DrawnLine[], kind: LineKind): string {
  return sentences(
    lines.some(({ entry }) => entry.simulated) && t("Simulated.", "模拟数据。"),
    t(
      "Measured GPU power in buckets of 1 s: strong inside the validated window, faint outside it. Gaps stay open.",
      "GPU 实测功率，按 1 秒分桶：已验证窗口内加粗，窗口外淡化。缺失处保持断开。",
    ),
    kind === "pools" &&
      t(
        "A pool has no value in a second in which one of its GPUs was not read.",
        "资源池中若有 GPU 在某秒没有读数，则该秒没有数值。",
      ),
    lines.some(({ trace }) => trace.cut) &&
      t("A sweep's log is cut to 60 s around each window.", "整轮测试共用的日志截取为各窗口前后 60 秒。"),
    lines.some(({ line }) => line.thinned) && thinningNote,
    zoomHint,
  );
}

function csvOf(lines: DrawnLine[], view: Range | undefined): Cell[][] {
  const rows = lines.flatMap(({ entry, trace, line, faint }) =>
    placesInView(faint.points, view).flatMap((place) => {
      const at = line.at_s[place];
      if (typeof at !== "number") return [];
      const columns = [line.values, line.min_w, line.max_w, line.gpus].map((column) => column[place]);
      const when = [formatUtc((trace.start_unix + at) * 1000), at, phaseOf(trace, at)];
      return [
        [entry.point_id, entryName(entry), entry.run_id, line.name, ...when, ...columns, line.validated_w, line.tdp_w],
      ];
    }),
  );
  const headings =
    "point_id,configuration,run_id,line,utc,elapsed_s,window,power_w,min_gpu_w,max_gpu_w,gpus,validated_w,tdp_w";
  return [headings.split(","), ...rows];
}

function useSettings() {
  const [clock, setClock] = useChoice<Clock>("tl_x", ["utc", "elapsed"], "elapsed");
  const [kind, setKind] = useChoice<LineKind>("tl_lines", ["mean", "gpus", "pools"], "mean");
  const [allIn, setAllIn] = useSwitch("tl_allin");
  const controls = (
    <>
      <Segmented
        label={t("Time axis", "时间轴")}
        choices={[
          { value: "elapsed" as const, label: t("Elapsed", "已过时间") },
          { value: "utc" as const, label: t("UTC clock", "UTC 时间") },
        ]}
        value={clock}
        onChange={setClock}
      />
      <Segmented
        label={t("Lines", "曲线")}
        choices={[
          { value: "mean" as const, label: t("GPU mean", "GPU 均值") },
          { value: "gpus" as const, label: t("Each GPU", "逐 GPU") },
          { value: "pools" as const, label: t("Pools", "资源池") },
        ]}
        value={kind}
        onChange={setKind}
      />
      <Switch label={t("All-in line", "全口径线")} on={allIn} onChange={setAllIn} />
    </>
  );
  return { clock, kind, allIn, controls };
}

/** Which of the entries the URL and the legend ask for, and why the others are left out. */
function useSelection(entries: Entry[], overlays: OverlayColors) {
  const linked = useQuery()[0].get("trace");
  const focus = entries.find((entry) => String(entry.point_id) === linked);
  // "Show all" keeps the linked run among those that load.
  const lastFocus = useSettled(focus, focus === undefined);
  const considered = focus ? [focus] : entries;
  const logged = considered.filter((entry) => entry.reason === null);
  const groups = [
    ...new Map(logged.map((entry) => groupOf(entry, overlays)).map((group) => [group.id, group])).values(),
  ];
  const visibility = useVisibility(
    "tl_hide",
    groups.map(({ id }) => id),
  );
  const visible = logged.filter((entry) => visibility.shows(groupOf(entry, overlays).id));
  const runs = runsToLoad(visible, lastFocus, overlays);
  const undrawn: Undrawn[] = [
    ...considered.flatMap((entry) => (entry.reason === null ? [] : [{ entry, reason: entry.reason }])),
    ...visible.filter((entry) => !runs.has(entry.run_id)).map((entry) => ({ entry, reason: "run_limit" })),
  ];
  return { focus, groups, visibility, wanted: visible.filter((entry) => runs.has(entry.run_id)), undrawn };
}

function TimelinePanel({ entries, overlays }: { entries: Entry[]; overlays: OverlayColors }) {
  const { clock, allIn, controls, ...settings } = useSettings();
  const { focus, groups, visibility, wanted, undrawn } = useSelection(entries, overlays);
  const { loaded, waiting } = useTraces(wanted, settings.kind);
  const kind = loaded?.kind ?? settings.kind;
  const shown = entries.filter((entry) => loaded?.outcomes.has(entry.point_id) === true);
  const whole = shown.flatMap((entry): Traced[] => {
    const trace = loaded?.outcomes.get(entry.point_id)?.trace;
    return trace ? [{ entry, trace, color: groupOf(entry, overlays).color }] : [];
  });
  const failed = shown.flatMap((entry): Undrawn[] => {
    const { reason = null, error } = loaded?.outcomes.get(entry.point_id) ?? {};
    return reason === null ? [] : [{ entry, reason, error }];
  });

  const subject = `${clock} ${focus?.point_id ?? ""}`;
  const coarse = whole.filter(({ trace }) => trace.lines.some((line) => line.thinned));
  const question = traceQuestion(shown, kind);
  const zoom = useDetail(
    whole.length > 0 ? subject : undefined,
    coarse.length > 0 ? `${clock} ${loaded?.key ?? ""}` : null,
    (range, stillWanted) =>
      askTraces(
        coarse.map(({ entry, trace }) => {
          const [from_s, to_s] = range.map((x) => (x - originOf(trace, clock)) / 1000);
          return [entry.point_id, { ...question, from_s, to_s }];
        }),
        stillWanted,
      ),
  );
  const drawing = useMemo(() => {
    const detailed = whole.map((each) => ({
      ...each,
      trace: zoom.detail?.get(each.entry.point_id)?.trace ?? each.trace,
    }));
    return drawingOf(detailed, kind, clock, allIn);
  }, [loaded, zoom.detail, clock, allIn, whole.map(({ color, entry }) => color + entry.run_label).join()]);
  const downloads = whole.length > 0 && {
    csv: () => csvOf(drawing.lines, zoom.view),
    json: async () => {
      const all = await askTraces(whole.map(({ entry }) => [entry.point_id, { lines: kind, ...finest }]));
      return whole.map(({ entry }) => ({ ...entry, ...all.get(entry.point_id) }));
    },
  };
  const card = (series: string, index: number, pinned: boolean) => {
    const drawn = drawing.lines.find(({ faint }) => faint.id === series);
    return drawn && <TraceCard drawn={drawn} index={index} kind={kind} pinned={pinned} />;
  };

  return (
    <div class="sampled" aria-busy={waiting || zoom.waiting}>
      <ChartPanel title={title} caption={captionOf(drawing.lines, kind)} picture={whole.length > 0} {...downloads}>
        <div class="controls sampled-controls">
          {controls}
          {focus && (
            <button type="button" class="button" onClick={() => setQuery({ trace: null })}>
              {t("Show all", "显示全部")}
            </button>
          )}
        </div>
        <Legend entries={groups.map((group) => ({ ...group, dash: [] }))} visibility={visibility}>
          {drawing.lines.some(({ faint }) => faint.dash === prefillDash) && (
            <>
              <Key label={roleName("prefill")} color="--text-soft" dash={prefillDash} />
              <Key label={roleName("decode")} color="--text-soft" dash={[]} />
            </>
          )}
        </Legend>
        {whole.length > 0 ? (
          <XyChart
            plot={drawing.plot}
            label={title}
            subject={subject}
            zoomOnlyX
            onZoom={zoom.onZoom}
            card={({ series, index }, pinned) => card(series, index, pinned)}
            overlay={(scales) => (
              <>
                <Lines series={drawing.lines.map(({ faint }) => faint)} scales={scales} opacity={faintOpacity} />
                <Lines series={drawing.lines.map(({ strong }) => strong)} scales={scales} />
                <Dots series={drawing.dots} scales={scales} />
                <TraceLabels lines={drawing.lines} kind={kind} scales={scales} />
                <LevelLabels levels={drawing.levels} scales={scales} />
              </>
            )}
          />
        ) : (
          <Empty>
            {waiting
              ? t("Reading…", "正在读取…")
              : entries.length === 0
                ? t("No selected point has validated power.", "所选数据点均没有通过验证的功率。")
                : t("No trace can be drawn, for the reasons below.", "没有可绘制的曲线，原因如下。")}
          </Empty>
        )}
        <UndrawnList points={[...failed, ...undrawn]} />
      </ChartPanel>
    </div>
  );
}

/** Each point's GPU power over its whole job. `trace` in the URL focuses one. */
export function Timeline({ pointIds, overlayColors }: Props) {
  const named = !exported && pointIds.length <= mostNamed;
  const answer = useAnswer<{ points: Entry[] }>(
    pointIds.length > 0 ? "/timeline" : null,
    named ? { point: pointIds } : {},
  );
  const selected = new Set(pointIds);
  const runName = useRunName();
  const panel = (points: Entry[]) => (
    <TimelinePanel
      entries={points
        .filter((entry) => selected.has(entry.point_id))
        .map((entry) => ({ ...entry, run_label: runName(entry.run_id, entry.run_label) }))}
      overlays={overlayColors}
    />
  );
  return pointIds.length === 0 ? panel([]) : <Answered answer={answer}>{({ points }) => panel(points)}</Answered>;
}
