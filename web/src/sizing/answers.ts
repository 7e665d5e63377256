import type { Figure } from "../data/figure";
import type { Plan, PointFacts, SeriesFacts, TariffInputs } from "../planner/plan";

export const units = [
  "output-tokens-per-s",
  "input-tokens-per-s",
  "total-tokens-per-s",
  "requests-per-s",
  "users",
] as const;
export type Unit = (typeof units)[number];

/** Where the inputs start. The lists are all that a static copy holds, and "" is no limit. */
export interface SizeControls {
  demand: string;
  floor: string;
  rack_budget: string;
  demands: string[];
  floors: string[];
  slos: string[];
  budgets: string[];
  rack_budgets: string[];
}

export interface Offer extends SeriesFacts, PointFacts {
  outcome: string;
  serves: boolean;
  repeats: number;
  limits: { limit: string; value: Figure; holds: boolean }[];
  interactivity_tokens_per_s: Figure;
  interactivity_absent: string | null;
  ttft_s: Figure;
  ttft_statistic: string;
  ttft_absent: string | null;
  ttft_limited: boolean;
  fleet_capacity: Figure;
  capacity_per_replica: Figure;
  best_capacity_per_replica: Figure;
  replicas: Figure;
  gpus_in_use: Figure;
  gpus: Figure;
  hosts: Figure;
  racks: Figure;
  gpus_per_rack: Figure;
  spare_replicas: Figure;
  headroom_pct: Figure;
  filled_headroom_pct: Figure;
  provisioned_kw: Figure;
  modelled_kw: Figure;
  budget_left_kw: Figure;
  usd_per_hour: Figure;
  usd_per_million_tokens: Figure;
  full_load_usd_per_million_tokens: Figure;
  extra_cost_pct: Figure;
  shortfall_pct: Figure;
  warnings?: string[];
}

export interface NextPoint {
  kind: "between" | "higher" | "lower" | "missing-figure" | "repeat";
  from: SeriesFacts & PointFacts;
  pressure_label: string;
  guessed_gpus: Figure;
  might_save_pct: Figure;
  commands: { load_argv: string[]; run_argv: string[] | null; caveats: string[] } | null;
}

export interface Sizing {
  interactivity_basis: string;
  best: Offer | null;
  reason: string | null;
  others: Offer[];
  setups: number;
  next_point: NextPoint | null;
  assumptions: { code: string; text: string }[];
}

export interface SizeInputs extends TariffInputs {
  /** Null if the budget is to be filled. */
  demand: number | null;
  demand_unit: Unit;
  tokens: "total" | "input" | "output";
  reserve: number;
}

export type SizePlan = Plan<SizeInputs, Sizing> & { command_argv: string[] };

export interface RackFit {
  basis: "provisioned" | "modelled" | "observed-peak";
  reason: string | null;
  detail: string | null;
  racks: Figure;
  fewest_racks: Figure;
  gpus: Figure;
  kw_per_rack: Figure;
  left_kw: Figure;
  pue: Figure;
  reserve: Figure;
  simulated: boolean;
  point: PointFacts | null;
  cautions: string[];
}

export interface RackCount {
  hardware: string;
  name: string;
  gpus_per_rack: Figure;
  rack_size_from: string;
  /** Provisioned first. */
  fits: [RackFit, ...RackFit[]];
}

export interface RacksPlan {
  inputs: { price_table: string };
  racks: RackCount[];
  command_argv: string[];
}
