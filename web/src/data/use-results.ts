import { useEffect, useState } from "preact/hooks";
import type { About, Report } from "./report";

export interface Problem {
  problem: string;
  remedy: string;
}

export type Results =
  { state: "loading" } | { state: "failed"; error: Problem } | { state: "ready"; about: About; report: Report };

class Refusal extends Error {
  constructor(readonly detail: Problem) {
    super(detail.problem);
  }
}

const unreachable: Problem = {
  problem: "the server does not answer",
  remedy: "check that `wattmark serve` is still running",
};

async function get<Body>(route: string): Promise<Body> {
  const response = await fetch(`api/v1/${route}`);
  const body: unknown = await response.json();
  if (!response.ok) throw new Refusal((body as { error?: Problem }).error ?? unreachable);
  return body as Body;
}

async function load(): Promise<Results> {
  try {
    const [about, report] = await Promise.all([get<About>("about"), get<Report>("report")]);
    return { state: "ready", about, report };
  } catch (error) {
    return { state: "failed", error: error instanceof Refusal ? error.detail : unreachable };
  }
}

/** The store's results, and a function that reads them again. The old ones stay up until then. */
export function useResults(): [Results, () => void] {
  const [results, setResults] = useState<Results>({ state: "loading" });
  const [reading, setReading] = useState(0);
  useEffect(() => {
    let latest = true;
    void load().then((loaded) => {
      if (latest) setResults(loaded);
    });
    return () => {
      latest = false;
    };
  }, [reading]);
  return [results, () => setReading((count) => count + 1)];
}
