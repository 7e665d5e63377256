import { useMemo } from "preact/hooks";
import type { RouterCell, RouterCells } from "../ci/answers";
import { HistoryChart } from "../ci/history-chart";
import { LevelChanges } from "../ci/levels";
import { known } from "../ci/lists";
import { useAnswer } from "../data/use-answer";
import { cellCard, cellFigures, levelTag, routerCaption, seriesName, throughput } from "../router/cells";
import { Answered } from "../ui/notices";
import { trendCaption } from "./model-trends";

const paths: Partial<Record<string, string>> = {
  requests_per_s: "requests_per_s",
  avg_latency_ms: "e2e_ms.mean",
  p99_latency_ms: "e2e_ms.p99",
  p999_latency_ms: "e2e_ms.p999",
};

/** `newest` are of one topology. */
export function RouterTrends({ newest }: { newest: RouterCell[] }) {
  const topology = newest[0]?.topology;
  const answer = useAnswer<RouterCells>("/ci/router", { history: topology });
  const lines = useMemo(
    () =>
      newest.map((cell) => ({
        label: known([seriesName(cell, newest), levelTag(cell)]),
        rows: (answer.body?.cells ?? []).filter(({ name, source }) => name === cell.name && source === cell.source),
      })),
    [answer.body, newest],
  );
  return (
    <Answered answer={answer}>
      {(history) => (
        <>
          <div class="halves ci-pair">
            {cellFigures.map((figure) => (
              <HistoryChart
                key={figure.key}
                title={figure.title}
                caption={`${trendCaption} ${routerCaption}`}
                lines={lines}
                figure={{
                  key: figure.key,
                  title: `${figure.title} (${figure.unit})`,
                  of: figure.value,
                  path: paths[figure.key],
                }}
                daily
                unmarked={figure !== throughput}
                legendParameter="hide"
                card={cellCard}
                json={() => history}
              />
            ))}
          </div>
          <LevelChanges lines={lines} />
        </>
      )}
    </Answered>
  );
}
