import { priceWords, tierName } from "../planner/tariff";
import { interactivityText } from "../study/interactivity";
import { t } from "../ui/language";
import { toldLabel } from "../ui/told";
import { boundaryOf, isPower, type Boundary } from "./metrics";
import type { Selection } from "./selection";

function formulaOf(boundary: Boundary, { scatter, metric }: Selection): string {
  const { chassis_pue: chassis, rack_pue: rack, power_model_revision: revision } = scatter;
  const watts = metric.family === "power";
  const energy = watts ? "" : t(" × all GPUs ÷ output tokens/s", " × GPU 总数 ÷ 输出 token/s");
  switch (boundary) {
    case "gpu-measured":
      return watts
        ? t(
            "GPU measured: the GPUs' own sensors over the point's window.",
            "GPU 实测：测量窗口内 GPU 自身传感器的读数。",
          )
        : t("GPU measured: the GPUs' energy ÷ what was served.", "GPU 实测：GPU 能量 ÷ 实际处理量。");
    case "gpu-provisioned":
      return t(`GPU provisioned: TDP${energy}.`, `GPU 预留：TDP${energy}。`);
    case "utility-provisioned":
      return t(
        `Utility provisioned: all-in power${energy}; cooling is included, so no PUE is added.`,
        `市电预留：全口径功率${energy}；已含制冷，不再乘 PUE。`,
      );
    case "utility-modeled":
      return t(
        `Utility modelled: ${watts ? "modelled AC power × PUE ÷ measured GPUs" : "measured J × modelled facility W ÷ measured W"}; ` +
          `PUE ${chassis} for a chassis and ${rack} for a rack; model ${revision}, not checked against a wall meter. ` +
          "The band spans the ranges of the model's constants, and is no confidence interval.",
        `市电建模：${watts ? "建模的交流功率 × PUE ÷ 实测 GPU 数" : "实测 J × 建模的设施功率 ÷ 实测功率"}；` +
          `机箱 PUE ${chassis}，机架 PUE ${rack}；模型版本 ${revision}，未经电表校验。色带为模型常数的取值范围，不是置信区间。`,
      );
  }
}

function metricSentences(selection: Selection): string[] {
  const { metric, scatter, scope, tier, variants, study } = selection;
  const table = scatter.price_table;
  if (isPower(metric)) {
    const keys = [metric.id, ...variants.map(({ key }) => key)];
    return [...new Set(keys.map(boundaryOf))].map((boundary) => formulaOf(boundary, selection));
  }
  if (!study.per_gpu)
    return [t("GPU counts are unknown, so rates are of whole deployments.", "GPU 数量未知，速率按整个部署计。")];
  if (metric.family === "cost") {
    const own = priceWords(scope.prices).join(", ");
    return [
      t(
        `Prices: tier ${tier} of table ${table}; these tokens bear the whole cost.`,
        `价格：${table} 表的${tierName(tier)}档；全部成本计入此类 token。`,
      ),
      own === "" ? "" : t(`Own $ per GPU-hour: ${own}.`, `自定价格（美元/GPU 小时）：${own}。`),
    ];
  }
  if (/^(per-mw|provisioned)/.test(metric.id))
    return [t(`At the all-in power of table ${table}.`, `按 ${table} 表的全口径功率计。`)];
  if (metric.id.startsWith("deployment"))
    return [t("Rates are of whole deployments, whatever their size.", "速率按整个部署计，不论规模。")];
  return [
    metric.id.startsWith("role")
      ? t(
          "A disaggregated point is divided by one pool's GPUs only, which flatters it beside an aggregated one.",
          "分离式部署只除以单个池的 GPU 数，与聚合式相比会显得偏高。",
        )
      : t("Rates are divided by all GPUs, prefill and decode alike.", "速率除以全部 GPU，包括预填充与解码。"),
  ];
}

export function captionOf(selection: Selection): string {
  const { study, scatter, scope, metric } = selection;
  const version = scope.run ?? scope.date;
  return [
    study.simulated ? t("Simulated.", "模拟数据。") : "",
    `${toldLabel(study.label.replace(" (simulated)", ""))}${version === undefined ? "" : ` @ ${version}`}${t(".", "。")}`,
    interactivityText(study.interactivity_basis, scatter.percentile),
    ...metricSentences(selection),
    metric.family === "power"
      ? t("Curves are upper envelopes, interpolated between points.", "曲线为上包络，点之间为插值。")
      : t("Curves are Pareto frontiers, interpolated between points.", "曲线为帕累托前沿，点之间为插值。"),
  ]
    .filter((sentence) => sentence !== "")
    .join(t(" ", ""));
}
