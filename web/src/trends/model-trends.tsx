import { useMemo } from "preact/hooks";
import type { Result, Results } from "../ci/answers";
import { modelParameters } from "../ci/by-model";
import type { Selection } from "../ci/frame";
import { HistoryChart } from "../ci/history-chart";
import { LevelChanges } from "../ci/levels";
import { grouped, known, naturally, tellingApart } from "../ci/lists";
import {
  hardwareName,
  loadTag,
  modelName,
  speculationOf,
  throughputTitle,
  topologyName,
  workloadName,
} from "../ci/names";
import { ResultCard } from "../ci/result-details";
import { useAnswer } from "../data/use-answer";
import { t } from "../ui/language";
import { Answered } from "../ui/notices";

export const trendCaption = t(
  "Each day's last valid result. ! marks a warning and !! a critical regression. Bars are the 95% intervals of repeats; a dashed rule is a change of level.",
  "每天最后一个有效结果。“!”为警告，“!!”为严重退化。竖条为重复测量的 95% 置信区间，虚线表示水平变化。",
);

const tokenRates = ["output_tokens_per_s", "total_tokens_per_s"];

function linesOf(rows: Result[]) {
  const always = [(row: Result) => workloadName(row.workload_label), loadTag];
  const nameOf = tellingApart<Result>(
    rows,
    [
      (row) => row.case,
      (row) => row.engine,
      (row) => row.precision,
      speculationOf,
      ...always,
      topologyName,
      (row) => (row.offload ? t("offload", "卸载") : null),
    ],
    always,
  );
  return grouped(rows, (row) => row.configuration)
    .map(([, own]) => ({ label: nameOf(own[0]), rows: own }))
    .sort((a, b) => naturally(a.label, b.label));
}

export function ModelTrends({ platform, results }: Selection) {
  const model = results[0]?.model ?? null;
  const answer = useAnswer<Results>("/ci/history", modelParameters(platform, model));
  // Rates per GPU and of a whole server never share an axis.
  const charts = useMemo(() => {
    const wanted = new Set(results.map((row) => row.configuration));
    const rows = (answer.body?.results ?? []).filter((row) => wanted.has(row.configuration));
    return grouped(rows, (row) => row.gpus !== null).map(([perGpu, own]) => ({ perGpu, lines: linesOf(own) }));
  }, [answer.body, results]);
  return (
    <Answered answer={answer}>
      {(history) => (
        <>
          {charts.map(({ perGpu, lines }) => {
            const key = perGpu ? "total_tokens_per_s_per_gpu" : "total_tokens_per_s";
            return (
              <HistoryChart
                key={key}
                title={known([modelName(model), !perGpu && t("GPU count unknown", "GPU 数量未知")])}
                caption={`${hardwareName(platform)}. ${trendCaption}`}
                lines={lines}
                figure={{ key, title: throughputTitle(perGpu), of: (row) => row[key], path: key, alike: tokenRates }}
                daily
                legendParameter={perGpu ? "hide" : "hide_whole"}
                card={(row, pinned) => <ResultCard row={row} pinned={pinned} />}
                json={() => history}
              />
            );
          })}
          <LevelChanges lines={charts.flatMap(({ lines }) => lines)} />
        </>
      )}
    </Answered>
  );
}
