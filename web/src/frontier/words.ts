import type { Study } from "../study/use-study";
import { t } from "../ui/language";
import { told } from "../ui/told";
import type { PowerModel, Scatter, Series } from "./answer";

/** In the order of the availability panel. */
export const stateWords = new Map([
  ["validated", t("Validated", "已验证")],
  ["available", t("From the hardware table", "来自硬件表")],
  ["no_verdict", t("No verdict", "无验证结论")],
  ["validation_failed", t("Validation failed", "验证未通过")],
  ["not_reported", t("Not reported", "未报告")],
  ["no_role_pools", t("No role pools", "无角色池")],
  ["no_hardware_spec", t("No hardware spec", "无硬件规格")],
  ["no_price", t("No price", "无价格")],
  ["no_throughput", t("No throughput", "无吞吐量")],
  ["gpu_count_unknown", t("GPU count unknown", "GPU 数量未知")],
  ["no_telemetry", t("No telemetry", "无遥测数据")],
  ["no_cpu_telemetry", t("No CPU-side telemetry", "无 CPU 侧遥测")],
  ["workload_outside_model", t("Workload outside the model", "工作负载超出模型范围")],
  ["hardware_outside_model", t("Hardware outside the model", "硬件超出模型范围")],
  ["topology_outside_model", t("Topology outside the model", "拓扑超出模型范围")],
  ["load_outside_model", t("Load outside the model", "功率超出模型范围")],
]);

export const stateName = (state: string) => stateWords.get(state) ?? state;

const engineNames = new Map([
  ["vllm", "vLLM"],
  ["sglang", "SGLang"],
  ["trt", "TRT"],
  ["atom", "ATOM"],
  ["dynamo", "Dynamo"],
  ["mori", "MoRI"],
]);
const variantNames = new Map([
  ["mtp", "MTP"],
  ["disaggregated", t("disagg", "分离式")],
  ["offload", t("offload", "卸载")],
]);

/** "SGLang, MTP" */
export function engineText({ engine, variants }: Series): string {
  const parts = engine?.split("-").map((part) => engineNames.get(part));
  const name = parts?.includes(undefined) === false ? parts.join(" ") : engine;
  return [name ?? [], variants.map((word) => variantNames.get(word) ?? word)].flat().join(", ");
}

export function xName({ x, percentile }: Scatter, { agentic }: Study): { name: string; unit: string; column: string } {
  if (x === "interactivity") {
    const unit = t("output tokens/s per user", "输出 token/s/用户");
    return { name: t("Interactivity", "交互性"), unit, column: "interactivity_tokens_per_s" };
  }
  const statistic = x === "ttft-p99" ? "p99" : agentic ? percentile : "median";
  const what = x === "e2e" ? t("E2E latency", "端到端延迟") : "TTFT";
  const name = statistic === "median" ? t(`Median ${what}`, `${what} 中位数`) : `${statistic} ${what}`;
  return { name, unit: "s", column: `${x === "e2e" ? "e2e" : "ttft"}_${statistic}_s` };
}

/** A series' note, and the run that it names. */
export function readNote(note: string): { text: string; run: string | undefined } {
  return { text: told(note), run: /, and replaced the \d+ of run (\S+)/.exec(note)?.[1] };
}

/** What a modelled figure stands on. */
export function modelSentences(model: PowerModel): string[] {
  const { units, pue } = model;
  const basis = new Map([
    ["module", t("measured module power", "实测模组功率")],
    ["gpu-plus-grace", t("measured GPU boards and Grace sockets", "实测 GPU 板卡与 Grace 功率")],
  ]);
  const hosts =
    model.topology === "nvl72-trays"
      ? t(`${units} NVL72 tray${units === 1 ? "" : "s"}`, `${units} 个 NVL72 托盘`)
      : t(`${units} chassis`, `${units} 台机箱`);
  const measured = basis.get(model.basis) ?? t("measured GPU boards", "实测 GPU 板卡功率");
  return [
    t(`Modelled as ${hosts}, from ${measured}, at PUE ${pue}.`, `按 ${hosts}建模，依据${measured}，PUE ${pue}。`),
    model.equal_load_assumed && t("All hosts are assumed to draw the mean.", "假设所有主机的功率都等于平均值。"),
    model.extrapolated &&
      t("Unmeasured GPUs of a host are assumed to draw alike.", "假设主机上未测量的 GPU 功率相同。"),
    model.single_host_assumed && t("One engine on one host is assumed.", "假设为单主机上的单个引擎。"),
    model.outside_validated_workload && t("Outside the validated workload.", "超出已验证的工作负载。"),
  ].filter((sentence) => sentence !== false);
}
