import { useEffect, useState } from "preact/hooks";
import { ask, exported } from "../data/ask";
import type { Figure } from "../data/figure";

export interface LivePoint {
  point_id: number;
  pressure_label: string;
  simulated: boolean;
  valid: boolean;
  reasons: string[];
  output_tokens_per_s: Figure;
  interactivity_tokens_per_s: Figure;
}

export interface Activity {
  step: string;
  phase: string | null;
  level: string | null;
  share_done: Figure;
  time_left_s: Figure;
}

export interface LiveCase {
  name: string;
  status: "not_started" | "queued" | "running" | "done" | "failed" | "interrupted" | "unknown";
  activity: Activity | null;
  planned_points: number;
  planned_scores: number;
  scores: number;
  points: LivePoint[];
  slurm_job: string | null;
  error: string | null;
  log: string | null;
  log_file_id?: number | null;
  log_tail: string[];
}

export interface LiveRun {
  run_id: string;
  matrix: string;
  launcher: "local" | "slurm";
  state: "running" | "done" | "failed" | "interrupted" | "silent";
  started_at: string | null;
  heard_at: string;
  time_left_s: Figure;
  cases: LiveCase[];
}

const [busyPollMs, idlePollMs] = [1000, 3000];

// The panel moves to the overview when the first point lands, and should not blink.
let lastHeard: LiveRun[] = [];

/** Progress does not change the store's revision, so it is asked for by itself. */
export function useLiveRuns(): LiveRun[] {
  const [runs, setRuns] = useState(lastHeard);
  useEffect(() => {
    if (exported) return undefined;
    let timer: number | undefined;
    let wanted = true;
    const poll = async () => {
      let busy = false;
      if (!document.hidden) {
        // Without an answer nothing is known to be running, and the shell says what is wrong.
        const now = await ask<{ runs: LiveRun[] }>("/live").then(
          (body) => body.runs,
          (): LiveRun[] => [],
        );
        lastHeard = now;
        setRuns(now);
        busy = now.some(({ state }) => state === "running");
      }
      if (wanted) timer = setTimeout(() => void poll(), busy ? busyPollMs : idlePollMs);
    };
    void poll();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, []);
  return runs;
}
