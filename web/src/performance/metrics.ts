import type { Result } from "../ci/answers";
import { perUser } from "../ci/names";
import { tokenNames } from "../ci/result-details";
import type { Figure } from "../data/figure";
import { t } from "../ui/language";

export interface Metric {
  key: string;
  title: string;
  /** Where the title alone says too little. */
  name?: string;
  unit: string;
  value: (row: Result) => Figure;
}

const rates = (["_per_gpu", ""] as const).flatMap((ending) =>
  (["total", "input", "output"] as const).map((kind): Metric => {
    const key = `${kind}_tokens_per_s${ending}` as const;
    const name = t(`${tokenNames[kind]} throughput`, `${kind === "total" ? "总" : tokenNames[kind]}吞吐量`);
    return {
      key,
      title: tokenNames[kind],
      name,
      unit: ending === "" ? "tok/s" : "tok/s/GPU",
      value: (row) => row[key],
    };
  }),
);

const latencies = (["ttft", "tpot", "e2e"] as const).flatMap((name) =>
  (["mean", "p90", "p99"] as const).map((statistic): Metric => ({
    key: `${name}_${statistic}_ms`,
    title: `${name.toUpperCase()} ${statistic === "mean" ? t("mean", "均值") : statistic}`,
    unit: "ms",
    value: (row) => row[`${name}_ms`]?.[statistic] ?? null,
  })),
);

export const interactivity: Metric = {
  key: "interactivity_tokens_per_s",
  title: t("Interactivity", "交互性"),
  unit: perUser,
  value: (row) => row.interactivity_tokens_per_s,
};

/** What the bars can show, and the table's figures. */
export const metrics = [interactivity, ...rates, ...latencies];

export const metricTitle = ({ title, name, unit }: Metric) => `${name ?? title} (${unit})`;
