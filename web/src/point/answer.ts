import type { Figure } from "../data/figure";
import type { KeptFile, Pressure, Run } from "../runs/answer";

export type Distribution = Record<"count" | "mean" | "min" | "max" | "p50" | "p90" | "p99", Figure> | null;

export const latencies = ["ttft_ms", "tpot_ms", "itl_ms", "e2e_ms"] as const;
export type Latency = (typeof latencies)[number];

export interface MeasuredPower {
  avg_power_w: Figure;
  p90_power_w: Figure;
  avg_total_gpu_power_w: Figure;
  joules_per_total_token: Figure;
  prefill_avg_power_w: Figure;
  decode_avg_power_w: Figure;
  cpu_power_valid: number | null;
  avg_cpu_socket_power_w: Figure;
  avg_total_cpu_power_w: Figure;
  avg_total_module_power_w: Figure;
  power_audit: { cpu?: { sensor_kind?: string | null; expected_sockets?: Figure; observed_sockets?: Figure } | null };
}

export interface Point extends Record<Latency, Distribution> {
  point_id: number;
  case: string | null;
  model: string | null;
  hardware: string | null;
  engine: string | null;
  precision: string | null;
  gpus: Figure;
  settings: Record<string, string>;
  tags: Record<string, string>;
  simulated: boolean;
  speculation: string;
  image: string;
  layout_label: string | null;
  workload: { kind: string; isl: Figure; osl: Figure; source: string };
  pressure: Pressure;
  started_at: string | null;
  run: Run | null;
  imported_from: string | null;
  requests: Record<"sent" | "completed" | "failed" | "unfinished", Figure> | null;
  duration_s: Figure;
  input_length: Distribution;
  output_length: Distribution;
  token_source: string;
  interactivity_tokens_per_s: Figure;
  interactivity_basis: string;
  requests_per_s: Figure;
  asked_requests_per_s: Figure;
  sent_requests_per_s: Figure;
  input_tokens_per_s: Figure;
  output_tokens_per_s: Figure;
  total_tokens_per_s: Figure;
  input_tokens_per_s_per_gpu: Figure;
  output_tokens_per_s_per_gpu: Figure;
  total_tokens_per_s_per_gpu: Figure;
  input_tokens_per_s_per_prefill_gpu?: Figure;
  output_tokens_per_s_per_decode_gpu?: Figure;
  time_weighted: { effective_concurrency?: { mean: number; max: number } };
  server_metrics: { prefix_cache_hit_ratio?: number };
  cache_hit_rates: Record<"gpu" | "cpu" | "external", Figure>;
  client: { send_lag_ms: Distribution; read_lag_ms: Distribution } | null;
  verdict: { valid: boolean };
  power: MeasuredPower | null;
  power_verdict: "valid" | "unvalidated" | "unavailable" | null;
  on_frontier: boolean;
  superseded_by: number | null;
}

export type CheckName = "failures" | "load" | "client" | "lengths" | "cache" | "throttling" | "power" | "other";

export interface Check {
  state: "good" | "caution" | "bad" | "reported" | "unknown";
  findings: { code: string; text: string; invalidates: boolean }[];
}

export interface GpuClock {
  id: string;
  top_mhz: number;
  median_mhz: number;
  lowest_mhz: number;
  dip_share: number;
  hottest_c: Figure;
  throttled: boolean;
}

export type BoundaryName = "gpu_measured" | "gpu_provisioned" | "utility_provisioned" | "utility_modeled";
export type BoundaryKey = "w_per_gpu" | "joules_per_output_token";

export interface Boundary extends Record<BoundaryKey, Figure> {
  low?: Record<BoundaryKey, Figure>;
  high?: Record<BoundaryKey, Figure>;
  absent: Partial<Record<BoundaryKey, { reason: string; detail: string }>>;
}

export interface Step {
  name: string;
  value: Figure;
  unit: string;
  input: string;
  source: string;
}

export interface PointName {
  point_id: number;
  model: string | null;
  label: string;
  pressure_label: string;
  started_at: string | null;
  simulated: boolean;
}

export interface Rerun {
  load_argv: string[];
  run_argv: string[] | null;
  matrix_sha256: string | null;
  caveats: ("hidden_values" | "power_source" | "seed_too_large" | "matrix_unknown")[];
  without_flag: string[];
}

/** The answer of /points/{id}. */
export interface PointPage {
  point: Point;
  study: string | null;
  trust: {
    checks: Record<CheckName, Check>;
    cached_share: Figure;
    mean_input_tokens: Figure;
    mean_output_tokens: Figure;
    clocks: GpuClock[];
  };
  power: {
    boundaries: Record<BoundaryName, Boundary> & { percent_of_tdp: Figure; unvalidated: boolean };
    modelled: { status: string; pue?: number; profile?: string; revision?: string; notes?: string[] };
    explanation: Step[];
  };
  rerun: Rerun | null;
  origin: Record<"artifact" | "log_path" | "slurm_job" | "run_label", string | null>;
  logs: KeptFile[];
  series_count: number;
  telemetry_problem: string | null;
  has_requests: boolean;
  previous_id: number | null;
  baselines: PointName[];
}
