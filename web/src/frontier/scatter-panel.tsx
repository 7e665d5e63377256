import { useMemo, useState } from "preact/hooks";
import { ChartPanel } from "../chart/chart-panel";
import type { Visibility } from "../chart/legend";
import type { Hit } from "../chart/surface";
import { XyChart } from "../chart/xy-chart";
import type { Plot } from "../chart/xy-option";
import { ask, problemOf, targetOf } from "../data/ask";
import { Segmented, Switch } from "../ui/controls";
import { t } from "../ui/language";
import { Empty } from "../ui/notices";
import { csvRows } from "../ui/table";
import { useChoice, useSwitch } from "../ui/use-query";
import { captionOf } from "./caption";
import { columnsOf } from "./columns";
import { LineLabels } from "./line-labels";
import { titleOf } from "./metrics";
import { Bands } from "./overlays";
import { marksOf } from "./plot";
import { PointCard } from "./point-card";
import { PointsTable } from "./points-table";
import { Remarks } from "./remarks";
import { RulerLayer, RulerList } from "./rulers";
import { CurveLegend, ScatterKeys } from "./scatter-legend";
import { nameOfAxis, type Selection } from "./selection";
import type { Trace } from "./traces";
import { useRulers } from "./use-rulers";
import { usuallyByCase } from "./use-scope";
import { stateName, xName } from "./words";

const mostEntriesAbove = 8;

function whyEmpty(traces: Trace[], xTitle: string): string {
  const dots = traces.flatMap((trace) => trace.dots);
  if (dots.length === 0) return t("No point matches these filters.", "没有符合筛选条件的点。");
  if (dots.some(({ y }) => y !== null))
    return t(`No point records this x axis: ${xTitle}.`, `没有点记录了此横轴：${xTitle}。`);
  const reasons = [...new Set(dots.map(({ state }) => stateName(state)))].join(t("; ", "；"));
  return t(`No point has this metric. ${reasons}.`, `没有点具有此指标：${reasons}。`);
}

interface Props {
  selection: Selection;
  traces: Trace[];
  visibility: Visibility;
}

export function ScatterPanel({ selection, traces, visibility }: Props) {
  const { metric, study, scatter } = selection;
  const [form, setForm] = useChoice("i_view", ["chart", "table"], "chart");
  // Who has just swept a few cases wants to see every load level.
  const ownSweep = usuallyByCase(study);
  const [optimalOnly, setOptimalOnly] = useSwitch("i_optimal", !ownSweep);
  const [log, setLog] = useSwitch("i_log");
  const [pointLabels, setPointLabels] = useSwitch("i_labels", ownSweep);
  const [lineLabels, setLineLabels] = useSwitch("i_lines");
  const [contrast, setContrast] = useSwitch("i_contrast");
  const [pointedAt, setPointedAt] = useState<string>();
  const highlighted = traces.some(({ variant }) => variant?.key === pointedAt) ? pointedAt : undefined;
  const rulers = useRulers(selection, traces);

  const yName = nameOfAxis(selection);
  const x = xName(scatter, study);
  const [xTitle, yTitle] = [t(`${x.name}: ${x.unit}`, `${x.name}：${x.unit}`), titleOf({ ...metric, name: yName })];
  const marks = useMemo(
    () => marksOf(selection, traces, { optimalOnly, pointLabels, contrast, highlighted }),
    [selection, traces, optimalOnly, pointLabels, contrast, highlighted],
  );
  const plot = useMemo(
    (): Plot => ({ series: marks.series, x: { title: xTitle }, y: { title: yTitle, kind: log ? "log" : "linear" } }),
    [marks, xTitle, yTitle, log],
  );
  const dotOf = ({ series, index }: Hit) => marks.dots.get(series)?.[index];
  const pick = (hit: Hit) => {
    const dot = dotOf(hit);
    if (rulers.on && dot) rulers.pick(dot.trace, dot.point.x ?? NaN);
    return rulers.on;
  };
  const charted = form === "chart" && marks.series.length > 0;
  const forms = [
    { value: "chart", label: t("Chart", "图表") },
    { value: "table", label: t("Table", "表格") },
  ] as const;

  return (
    <ChartPanel
      title={t(`${yName} against ${x.name.replace(/^[IM]/, (first) => first.toLowerCase())}`, `${yName}与${x.name}`)}
      caption={captionOf(selection)}
      tools={<Segmented label={t("Form", "形式")} choices={[...forms]} value={form} onChange={setForm} />}
      csv={() =>
        csvRows(
          columnsOf(selection),
          traces.flatMap(({ dots }) => dots),
        )
      }
      json={() =>
        ask(targetOf("/frontier/history", { study: study.label })).catch((error: unknown) => ({
          error: problemOf(error),
        }))
      }
      picture={charted}
      legendInPicture={!lineLabels}
    >
      {charted && (
        <div class="controls switches">
          <Switch label={t("Optimal only", "仅最优点")} on={optimalOnly} onChange={setOptimalOnly} />
          <Switch label={t("Log Y", "对数纵轴")} on={log} onChange={setLog} />
          <Switch label={t("Point labels", "点标签")} on={pointLabels} onChange={setPointLabels} />
          <Switch label={t("Line labels", "曲线标签")} on={lineLabels} onChange={setLineLabels} />
          <Switch label={t("High contrast", "高对比度")} on={contrast} onChange={setContrast} />
          <Switch label={t("Rulers", "标尺")} on={rulers.on} onChange={rulers.turn} />
        </div>
      )}
      <div class={form === "chart" && selection.groups.length > mostEntriesAbove ? "scatter beside" : "scatter"}>
        <CurveLegend selection={selection} visibility={visibility} />
        <div>
          <ScatterKeys selection={selection} marks={marks} onHighlight={setPointedAt} />
          {form === "table" && <PointsTable selection={selection} traces={traces} />}
          {form === "chart" && !charted && <Empty>{whyEmpty(traces, x.name)}</Empty>}
          {charted && (
            <XyChart
              plot={plot}
              label={`${yTitle}; ${xTitle}`}
              subject={[study.label, xTitle, selection.key, log].join()}
              card={(hit, pinned) => {
                const dot = dotOf(hit);
                return dot && <PointCard dot={dot} selection={selection} pinned={pinned} />;
              }}
              onPick={pick}
              overlay={(scales) => (
                <>
                  <Bands traces={traces} marks={marks} scales={scales} />
                  {lineLabels && <LineLabels traces={traces} scales={scales} watts={metric.family === "power"} />}
                  {rulers.on && <RulerLayer traces={traces} rulers={rulers} scales={scales} />}
                </>
              )}
            />
          )}
        </div>
      </div>
      {charted && rulers.on && <RulerList rulers={rulers} />}
      <Remarks selection={selection} traces={traces} />
    </ChartPanel>
  );
}
