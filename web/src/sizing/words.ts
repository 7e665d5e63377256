import { formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { toldLabel } from "../ui/told";
import { formatPercent } from "../planner/parts";
import type { NextPoint, Offer, RackFit, Unit } from "./answers";

type Words = Partial<Record<string, string>>;

export const unitNames: Record<Unit, string> = {
  "output-tokens-per-s": t("output tokens/s", "输出 token/s"),
  "input-tokens-per-s": t("input tokens/s", "输入 token/s"),
  "total-tokens-per-s": t("total tokens/s", "总 token/s"),
  "requests-per-s": t("requests/s", "请求/秒"),
  users: t("concurrent users", "并发用户"),
};

export const perMillionOf = {
  total: t("$/M total tokens", "美元/百万总 token"),
  input: t("$/M input tokens", "美元/百万输入 token"),
  output: t("$/M output tokens", "美元/百万输出 token"),
};

export const outcomes: Words = {
  best: t("Cheapest", "最便宜"),
  "loses-tie": t("Same cost, and no better on power or headroom", "成本相同，功率与余量均不占优"),
  "over-budget": t("Over the power budget", "超出功率预算"),
  "no-power": t("No power figure to hold against the budget", "没有可与预算比较的功率数值"),
  "no-cost": t("Its hardware has no price", "该硬件没有价格"),
  "no-gpu-count": t("GPU count unknown", "GPU 数量未知"),
  "no-capacity": t("Not measured in this unit of demand", "未按此需求单位测量"),
  "limit-not-measured": t("A limited figure was not measured", "受限指标未测量"),
  "misses-limit": t("Misses a limit", "未满足限制"),
  "growing-queue": t("Its queue kept growing", "队列持续增长"),
  "failed-repeat": t("Requests failed in a repeat", "某次重复测量中请求失败"),
  "short-probe": t("Only probed briefly by a search", "仅被搜索短暂探测过"),
  invalid: t("Invalid", "无效"),
  "unofficial-run": t("Unofficial run", "非正式运行"),
};

/** "ttft_ms.p99<500" stays as the command line has it. */
export function limitText({ limit, value }: Offer["limits"][number]): string {
  const [shown, figure] = [
    limit.replace("interactivity_tokens_per_s", t("tokens/s/user", "token/s/用户")),
    formatFigure(value),
  ];
  return value === null ? shown : t(`${figure} against ${shown}`, `实测 ${figure}，要求 ${shown}`);
}

export const absences: Words = {
  "not-recorded": t("not recorded", "未记录"),
  "not-in-every-repeat": t("not recorded in every repeat", "并非每次重复都有记录"),
};

export function outcomeText(offer: Offer): string {
  const { outcome, budget_left_kw: left } = offer;
  if (offer.shortfall_pct !== null) {
    const less = formatPercent(offer.shortfall_pct);
    if (outcome === "best") return t("Delivers the most", "产出最高");
    if (outcome === "loses-tie") return t("Same output, at no less cost", "产出相同，成本不占优");
    return t(`Delivers ${less} less`, `产出少 ${less}`);
  }
  const extra = formatPercent(offer.extra_cost_pct);
  if (outcome === "costs-more") return t(`Costs ${extra} more`, `贵 ${extra}`);
  const missed = outcome === "misses-limit";
  const unmet = offer.limits.filter(({ holds, value }) => !holds && (value !== null) === missed).map(limitText);
  const detail =
    outcome === "over-budget" && left !== null
      ? `+${formatFigure(-left)} kW`
      : missed || outcome === "limit-not-measured"
        ? unmet.join(t("; ", "；"))
        : "";
  return (outcomes[outcome] ?? outcome) + (detail === "" ? "" : t(": ", "：") + detail);
}

export const assumptions: Words = {
  "no-limits": t("There is no latency limit, so any speed will do.", "未设置延迟限制，任何速度都算合格。"),
  "steady-demand": t(
    "The demand is your peak, with requests like those measured. No replica stands by for a failure.",
    "需求为峰值，且请求与实测的相似。没有为故障预留备用副本。",
  ),
  "full-load": t(
    "Every replica is busy, with requests like those measured. None stands by for a failure.",
    "所有副本均满载，且请求与实测的相似。没有为故障预留备用副本。",
  ),
  "closed-loop-full": t(
    "The limits held at a fixed concurrency. Requests that arrive at random also queue, so plan on less.",
    "限制是在固定并发下满足的。随机到达的请求还会排队，请按更低的产出规划。",
  ),
  "linear-scaling": t(
    "Replicas share the load evenly, and each serves what one did alone. Routers are not counted.",
    "各副本均分负载，且各自达到单独运行时的性能。不含路由器。",
  ),
  "closed-loop": t(
    "The limits held at a fixed concurrency. Requests that arrive at random also queue, so add headroom.",
    "限制是在固定并发下满足的。随机到达的请求还会排队，请预留余量。",
  ),
  "single-run": t("It was measured once, so its spread is unknown.", "只测量过一次，波动范围未知。"),
  "requests-from-lengths": t(
    "Its source gives no requests/s, so they are output tokens/s over the nominal output length.",
    "来源未给出请求速率，按输出 token/s 除以名义输出长度计算。",
  ),
  "whole-racks": t("Whole racks are paid for and powered.", "按整机架付费和供电。"),
  "whole-hosts": t("Whole hosts are paid for and powered.", "按整台主机付费和供电。"),
  "single-gpus": t("The size of its hosts is unknown, so single GPUs are paid for.", "主机规格未知，按单个 GPU 付费。"),
  "rack-size": t("A rack holds four chassis.", "每个机架容纳四台机箱。"),
  "mixed-precision": t("Precisions compete whatever their accuracy.", "不同精度一同比较，不考虑准确率。"),
};

export function groundsText({ kind, from }: NextPoint): string {
  const load = toldLabel(from.pressure_label);
  return {
    between: t(
      `The limits hold at ${load}, and not at the next load measured.`,
      `${load} 时满足限制，而下一档实测负载不满足。`,
    ),
    higher: t(`The limits still hold at ${load}, the highest load measured.`, `最高实测负载（${load}）仍满足限制。`),
    lower: t(`A limit is missed at ${load}, the lightest load measured.`, `最低实测负载（${load}）未满足限制。`),
    "missing-figure": t("It lacks a figure that you limit.", "它缺少你所限制的指标。"),
    repeat: t(
      "Nothing else looks cheaper, and the answer rests on fewer than three runs.",
      "其他方案看起来都不会更便宜，而此结论依据的运行少于三次。",
    ),
  }[kind];
}

export const basisNames: Record<RackFit["basis"], string> = {
  provisioned: t("Provisioned", "预留功率"),
  modelled: t("Modelled", "建模功率"),
  "observed-peak": t("Observed peak", "观测峰值"),
};

export const rackReasons: Words = {
  "no-power": t("the price table has no all-in power", "价格表中没有全口径功率"),
  "no-points": t("no stored point of this hardware", "存储中没有该硬件的数据点"),
  hardware: t("the power model has no profile for it", "功率模型中没有该硬件的配置"),
  telemetry: t("no point has a valid reading of this kind", "没有数据点带有此类有效读数"),
  workload: t("its workloads are outside the power model", "其工作负载超出功率模型范围"),
  topology: t("no point with power is known to fill whole hosts", "没有确知占满整台主机且带功率的数据点"),
  "gpu-count": t("the measured GPUs do not match the deployment", "实测 GPU 数与部署不符"),
  "cpu-telemetry": t("no valid Grace or module reading", "没有有效的 Grace 或模组读数"),
  "role-power": t("the roles' power does not add up", "各角色功率之和不符"),
  "light-load": t("its GPUs were never seen above half their rating", "其 GPU 功率从未达到额定值的一半"),
  "hotter-point": t("a point that gives no figure drew far more", "另有无法计入的数据点功率高得多"),
  "model-domain": t("a point overloads the modelled supplies", "某数据点使建模电源过载"),
};

export const cautions: Words = {
  "above-provisioned": t(
    "Needs more than is provisioned: go by the smaller count.",
    "高于预留功率：请以较少的数量为准。",
  ),
  "hotter-point": t(
    "May be too low: a point that gives no figure here drew more.",
    "可能偏低：另有无法计入的数据点功率更高。",
  ),
  "outside-validated-workload": t("Outside the workload that the model was made for.", "超出该模型适用的工作负载。"),
};

export const rackSizes: Words = {
  assumed: t("assumed", "假定"),
  name: t("by its name", "据名称"),
  user: t("yours", "自定义"),
};
