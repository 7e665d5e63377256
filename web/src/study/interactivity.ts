import { t } from "../ui/language";

/** "1 / median TPOT", for an `interactivity_basis`. Agentic work may be read at another percentile than p90. */
export function definitionOf(basis: string, percentile = "p90"): string {
  const latency = new Map([
    ["median_tpot", t("median TPOT", "TPOT 中位数")],
    ["mean_tpot", t("mean TPOT", "TPOT 均值")],
    ["p90_itl", `${percentile} ITL`],
    ["p90_tpot_with_ttft", `${percentile} (TPOT + TTFT / OSL)`],
  ]).get(basis);
  return `1 / ${latency ?? basis}`;
}

export function interactivityText(basis: string, percentile?: string): string {
  const definition = definitionOf(basis, percentile);
  return t(`Interactivity is ${definition}.`, `交互性为 ${definition}。`);
}
