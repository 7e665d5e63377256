import { useState } from "preact/hooks";
import { formatTime } from "../ui/format";
import { t } from "../ui/language";
import { Panel } from "../ui/layout";
import { CaseProgress, Standing } from "./live-case";
import "./live.css";
import { useLiveRuns, type LiveCase, type LiveRun } from "./use-live";
import { standings, timeLeftText } from "./words";

// What needs an eye comes first.
const order: LiveCase["status"][] = ["running", "unknown", "failed", "interrupted", "done", "queued", "not_started"];
const casesAtFirst = 8;

function RunProgress({ run }: { run: LiveRun }) {
  const running = run.state === "running";
  // One that was being watched stays open when it ends.
  const [open, setOpen] = useState(running);
  const [whole, setWhole] = useState(false);
  const groups = order.map((status) => ({ status, cases: run.cases.filter((entry) => entry.status === status) }));
  const cases = groups.flatMap((group) => group.cases);
  const sum = (count: (entry: LiveCase) => number) => cases.reduce((total, entry) => total + count(entry), 0);
  const planned = (entry: LiveCase) => entry.planned_points + entry.planned_scores;
  const facts = [
    ...groups.flatMap(({ status, cases: { length } }) =>
      length > 0 ? [`${length} ${standings[status].label.toLowerCase()}`] : [],
    ),
    running && (run.time_left_s === null ? t("time left unknown", "剩余时间未知") : timeLeftText(run.time_left_s)),
    !running && formatTime(run.heard_at),
  ];
  return (
    <details
      class="live-run"
      data-state={run.state}
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <Standing of={run.state} /> <strong>{run.matrix}</strong>{" "}
        <span>{facts.filter((fact) => fact !== false).join(" · ")}</span>
      </summary>
      {running && (
        <progress
          aria-label={t("Points and scores that are behind it", "已结束的数据点与评测")}
          max={sum(planned)}
          value={sum((entry) => (entry.status === "failed" ? planned(entry) : entry.points.length + entry.scores))}
        />
      )}
      {run.state === "silent" && (
        <p class="why">
          {t(
            "It was killed, or cannot reach the store. Its finished points are kept; to go on, run it again with ",
            "它已被终止，或无法连接存储。已完成的数据点均已保留；如需继续，请重新运行并加上 ",
          )}
          <code>--resume</code>
        </p>
      )}
      <ul>
        {(whole ? cases : cases.slice(0, casesAtFirst)).map((entry) => (
          <CaseProgress entry={entry} run={run} />
        ))}
      </ul>
      {!whole && cases.length > casesAtFirst && (
        <button type="button" class="button" onClick={() => setWhole(true)}>
          {t(`Show all ${cases.length} cases`, `显示全部 ${cases.length} 个用例`)}
        </button>
      )}
    </details>
  );
}

const endedRunsShown = 3;

/** The matrices that are running, and the last few that ended. Nothing if there is none. */
export function LiveRuns() {
  const runs = useLiveRuns();
  const ended = runs.filter(({ state }) => state !== "running").slice(0, endedRunsShown);
  const shown = runs.filter((run) => run.state === "running" || ended.includes(run));
  return shown.length === 0 ? null : (
    <Panel title={t("Matrix runs", "矩阵运行")}>
      {shown.map((run) => (
        <RunProgress key={run.run_id} run={run} />
      ))}
    </Panel>
  );
}
