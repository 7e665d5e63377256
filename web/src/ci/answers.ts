// The answers of /ci/…; src/api/routes/ci.yaml describes them.

import type { Figure } from "../data/figure";
import type { Amounts } from "./verdict";

type Text = string | null;

export interface Platform {
  id: string;
  hardware: Text;
  simulated: boolean;
  configurations: number;
  scores: number;
  date: Text;
}

export interface Platforms {
  hardware: Platform[];
  router_cells: number;
}

export interface Step {
  amount: number;
  spread: Figure;
  low: Figure;
  high: Figure;
  samples: number;
}

export interface Change {
  severity: "none" | "warning" | "critical";
  within_spread: boolean;
  throughput_pct?: Step | null;
  tpot_pct?: Step;
  score?: Step | null;
}

export interface Nested {
  [key: string]: Figure | Nested | undefined;
}

export type LevelEdge = Pick<Entry, "date" | "commit" | "commit_url">;

export interface LevelChange extends Amounts, Record<"first" | "surely_before" | "surely_after", LevelEdge> {
  key: string;
  verdict: "better" | "worse";
  stands: boolean;
  before: number;
  after: number;
}

export interface Entry {
  date: Text;
  commit: Text;
  commit_url: Text;
  run_id: Text;
  run_url: Text;
  valid: boolean;
  last_of_day: boolean;
  copies: number;
  change: Change | null;
  repeats?: ({ count: number } & Record<"mean" | "low" | "high", Nested>) | null;
  level_changes?: LevelChange[];
}

/** A point or a score. */
export interface Deployed extends Entry {
  configuration: number;
  case: Text;
  model: Text;
  hardware: Text;
  engine: Text;
  precision: Text;
  speculation: Text;
  image: Text;
  layout_label: Text;
  simulated: boolean;
  disaggregated: boolean;
  concurrency: Figure;
}

export interface Load {
  loop: string;
  concurrency: Figure;
  asked_requests_per_s: Figure;
  speedup: Figure;
}

export type Role = Record<"gpus" | "workers" | "tp" | "ep" | "pp" | "dcp", Figure> & { dp_attention: boolean | null };
export type Latency = Record<"mean" | "p50" | "p90" | "p99", Figure>;
export type Tokens = "total" | "input" | "output";
type Rates = Record<`${Tokens}_tokens_per_s${"" | "_per_gpu"}`, Figure>;

export interface Result extends Deployed, Load, Rates {
  point_id: number;
  driver: Text;
  log: Text;
  offload: boolean;
  agentic: boolean;
  gpus: Figure;
  prefill: Role | null;
  decode: Role;
  workload_label: string;
  interactivity_basis: string;
  interactivity_tokens_per_s: Figure;
  ttft_ms: Latency | null;
  tpot_ms: Latency | null;
  e2e_ms: Latency | null;
  completed: Figure;
  failed: Figure;
  cache_hit_rate: Figure;
  reasons: string[];
  previous: { point_id: number; date: Text; same_image: boolean; same_settings: boolean } | null;
  accuracy?: { task: string; score: Figure; date: Text; same_deployment: boolean } | null;
  outdone_by?: number[];
}

export interface Score extends Deployed {
  task: string;
  few_shot: Figure;
  score: Figure;
  score_stderr: Figure;
  strict_score: Figure;
  baseline: Figure;
  of_baseline_pct: Figure;
  threshold: Figure;
  margin: Figure;
  resolved: Figure;
  total: Figure;
  draft_acceptance: Figure;
}

export interface Results {
  results: Result[];
  scores: Score[];
}

export interface RouterCell extends Entry {
  name: string;
  case: string;
  topology: string;
  source: "own" | "imported";
  policy: Text;
  point_id: Figure;
  prefill_workers: Figure;
  decode_workers: Figure;
  concurrency: Figure;
  duration_s: Figure;
  completed: Figure;
  failed: Figure;
  requests_per_s: Figure;
  mean_ms: Figure;
  p99_ms: Figure;
  p999_ms: Figure;
}

export interface RouterCells {
  cells: RouterCell[];
}

export interface Tally<Listed> {
  configurations: number;
  valid: number;
  compared: number;
  warning: number;
  critical: number;
  within_spread: number;
  copies: number;
  date: Text;
  listed: Listed[];
}

export type OnPlatform<Row> = Row & { hardware_id: string };

export interface Lasting {
  configurations: number;
  regressed: number;
  standing_regressions: number;
  listed: ((OnPlatform<Result | Score> | RouterCell) & { level_change: LevelChange })[];
}

export interface Regressions {
  performance: Tally<OnPlatform<Result>>;
  accuracy: Tally<OnPlatform<Score>> & { with_threshold: number; below_threshold: number };
  router: Tally<RouterCell>;
  lasting: Lasting;
}

export interface Leader extends Load {
  point_id: number;
  curve_label: string;
  hardware: Text;
  hardware_id: string;
  layout_label: Text;
  interactivity_tokens_per_s: number;
  throughput_tokens_per_s: number;
  ttft_p50_ms: Figure;
  avg_power_w: Figure;
  date: Text;
}

export interface Best {
  study: string;
  model: Text;
  simulated: boolean;
  per_gpu: boolean;
  interactivity_basis: string;
  curves: number;
  frontier: Leader[];
}

/** What /ci/index has of each newest result: enough for the filters and the header figures. */
export interface Brief extends Pick<
  Deployed,
  "configuration" | "model" | "engine" | "disaggregated" | "date" | "valid"
> {
  change: Pick<Change, "severity" | "within_spread"> | null;
}
export type BriefResult = Brief &
  Pick<
    Result,
    | "workload_label"
    | "concurrency"
    | `total_tokens_per_s${"" | "_per_gpu"}`
    | `interactivity_${"tokens_per_s" | "basis"}`
  >;
export type BriefScore = Brief & Pick<Score, "task" | "score" | "margin">;

export interface Index {
  results: BriefResult[];
  scores: BriefScore[];
}

export type Columns = Partial<Record<string, unknown[]>>;

export function rowsOf<Row extends Brief>(columns: Columns): Row[] {
  const lists = Object.entries(columns);
  return (columns.configuration ?? []).map((_, place) => {
    const row: Record<string, unknown> = {};
    for (const [key, list] of lists) row[key] = list?.[place];
    row.change = row.severity === null ? null : { severity: row.severity, within_spread: row.within_spread };
    return row as Row;
  });
}
