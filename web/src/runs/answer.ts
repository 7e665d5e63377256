import type { Figure } from "../data/figure";

export interface Run {
  id: string;
  attempt: number;
  date: string | null;
  url: string | null;
  commit: string | null;
  branch: string | null;
  unofficial: boolean;
}

export interface ListedRun extends Run {
  label: string;
  points: number;
  invalid_points: number;
  evaluations: number;
  figures: number;
  series: number;
  logs: number;
  failed_rows: number;
  models: string[];
  hardware: string[];
  simulated: boolean;
}

export interface KeptFile {
  file_id: number;
  run_id: string;
  attempt: number;
  name: string;
  sha256: string;
  size_bytes: number;
}

export interface Pressure {
  loop: string;
  concurrency: Figure;
  requests_per_s: Figure;
  speedup: Figure;
}

export interface RunPoint {
  point_id: number;
  case: string | null;
  model: string | null;
  deployment_label: string | null;
  workload_label: string;
  pressure_label: string;
  pressure: Pressure;
  has_requests: boolean;
  valid: boolean;
  simulated: boolean;
  total_tokens_per_s: Figure;
  total_tokens_per_s_per_gpu: Figure;
  interactivity_tokens_per_s: Figure;
  ttft_p99_ms: Figure;
  avg_power_w: Figure;
  power_verdict: string | null;
  on_frontier: boolean;
  superseded_by: number | null;
}

/** The answer of /run. */
export interface RunPage {
  run: ListedRun;
  points: RunPoint[];
  skipped_rows: Record<string, number>;
  logs: KeptFile[];
  sources: KeptFile[];
}
