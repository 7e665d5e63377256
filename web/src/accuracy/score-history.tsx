import { useMemo } from "preact/hooks";
import type { Platform, Results, Score } from "../ci/answers";
import { changeFacts } from "../ci/change";
import { modelParameters } from "../ci/by-model";
import { HistoryChart } from "../ci/history-chart";
import { known } from "../ci/lists";
import { hardwareName, modelName } from "../ci/names";
import { originFacts } from "../ci/origin";
import { useAnswer } from "../data/use-answer";
import { formatCount, formatFixed } from "../ui/format";
import { t } from "../ui/language";
import { Facts } from "../ui/layout";
import { Answered } from "../ui/notices";
import { scoreSetup } from "./columns";

const figure = {
  key: "score",
  title: t("Score (0 to 1)", "得分（0 至 1）"),
  of: (row: Score) => row.score,
  path: "score",
};

const levels = [
  { label: t("Threshold", "阈值"), color: "--bad", dash: [7, 4], of: (row: Score) => row.threshold },
  { label: t("Baseline", "基线"), color: "--text-soft", dash: [2, 3], of: (row: Score) => row.baseline },
];

function scoreCard(row: Score) {
  const error = row.score_stderr !== null && `± ${formatFixed(row.score_stderr, 4)}`;
  return (
    <div class="card ci-card">
      <h3>{known([formatFixed(row.score, 4), error], " ")}</h3>
      <Facts
        facts={[
          [t("Strict match", "严格匹配"), formatFixed(row.strict_score, 4)],
          [t("Items", "题数"), formatCount(row.total)],
          ["Few-shot", formatCount(row.few_shot)],
          ...changeFacts(row),
          [t("Image", "镜像"), row.image],
          ...originFacts(row),
        ]}
      />
    </div>
  );
}

export function ScoreHistory({ platform, newest }: { platform: Platform; newest: Score }) {
  const answer = useAnswer<Results>("/ci/history", modelParameters(platform, newest.model));
  const line = useMemo(() => {
    const rows = (answer.body?.scores ?? []).filter((row) => row.configuration === newest.configuration);
    return { rows, lines: [{ label: t("Score", "得分"), rows }] };
  }, [answer.body, newest.configuration]);
  return (
    <Answered answer={answer}>
      {() => (
        <HistoryChart
          title={`${modelName(newest.model)}: ${newest.task}`}
          caption={known([hardwareName(platform), newest.engine, scoreSetup(newest)])}
          lines={line.lines}
          figure={figure}
          daily={false}
          levels={levels.filter(({ of }) => line.rows.some((row) => of(row) !== null))}
          legendParameter="hide_score"
          card={scoreCard}
          json={() => ({ scores: line.rows })}
        />
      )}
    </Answered>
  );
}
