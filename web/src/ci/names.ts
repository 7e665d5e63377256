import { definitionOf } from "../study/interactivity";
import { dash } from "../ui/format";
import { locale, t } from "../ui/language";
import type { Deployed, Load, Platform, Result } from "./answers";
import { known } from "./lists";

export const perUser = t("tok/s/user", "tok/s/用户");

export const modelName = (model: string | null) =>
  model === null || model === "" ? t("Unnamed model", "未命名模型") : model;

export function hardwareName({ hardware, simulated }: Pick<Platform, "hardware" | "simulated">): string {
  const name = hardware?.toUpperCase() ?? t("Unnamed hardware", "未命名硬件");
  return simulated ? name + t(" (simulated)", "（模拟）") : name;
}

export const modeName = (disaggregated: boolean) =>
  disaggregated ? t("Disaggregated", "分离式") : t("Aggregated", "聚合式");

export const workloadName = (label: string) =>
  label === "agentic" ? t("agentic", "智能体") : label.replace(/^synthetic (?=.)/, "");

/** "c64", "10 req/s" or "2x". */
export function loadTag({ loop, concurrency, asked_requests_per_s: rate, speedup }: Load): string {
  const pace = rate !== null ? `${rate} req/s` : loop === "schedule" && `${speedup ?? 1}x`;
  return known([pace, concurrency !== null && `c${concurrency}`], " ") || t("all at once", "一次全部发送");
}

export const speculationOf = ({ speculation }: Deployed) => (speculation === "none" ? null : speculation);

export function topologyName(row: Result): string | null {
  if (!row.prefill) return row.layout_label;
  const [prefill, decode] = [row.prefill.workers, row.decode.workers];
  return known([prefill !== null && decode !== null && `${prefill}P${decode}D`, row.layout_label]) || modeName(true);
}

export const setupOf = (row: Result) =>
  known([row.engine, row.precision, workloadName(row.workload_label), loadTag(row)]);

export const interactivityTitle = (basis: string) =>
  `${t("Interactivity", "交互性")} (${perUser}, ${definitionOf(basis)})`;
export const throughputUnit = (perGpu: boolean) => (perGpu ? "tok/s/GPU" : "tok/s");
export const throughputTitle = (perGpu: boolean) => `${t("Total throughput", "总吞吐量")} (${throughputUnit(perGpu)})`;

/** In UTC. */
export const dayOf = (date: string | null) => date?.slice(0, 10) ?? dash;

const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });

export function ageOf(date: string | null | undefined): string {
  if (typeof date !== "string") return dash;
  const minutes = Math.max(0, Date.now() - Date.parse(date)) / 60_000;
  if (minutes < 1) return t("just now", "刚刚");
  if (minutes < 120) return relative.format(-Math.floor(minutes), "minute");
  if (minutes < 48 * 60) return relative.format(-Math.floor(minutes / 60), "hour");
  return relative.format(-Math.floor(minutes / 1440), "day");
}
