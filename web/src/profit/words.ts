import { formatUsd, perUser, statisticName, studyText } from "../planner/parts";
import type { Controls } from "../planner/plan";
import { tariffText } from "../planner/tariff";
import type { Study } from "../study/use-study";
import { formatFigure } from "../ui/format";
import { t } from "../ui/language";
import type { Basis, Modelled, Power, ProfitInputs, ProfitRow } from "./profit";

type Names = Partial<Record<string, string>>;

export const basisUnits: Record<Basis, string> = {
  "chip-hour": t("per chip-hour", "每芯片小时"),
  "gw-year": t("per GW-year", "每吉瓦年"),
};

export const powerNames: Record<Power, string> = {
  provisioned: t("Provisioned", "预留功率"),
  modelled: t("Measured + modelled", "实测 + 建模"),
  compare: t("Both", "两者对比"),
};

const reasons: Names = {
  "no-frontier": t("No valid point has both throughput and interactivity", "没有同时具备吞吐量和交互性的有效数据点"),
  "outside-measured-range": t("The target is outside the measured range", "目标超出实测范围"),
  "no-gpu-count": t("The number of GPUs is unknown", "GPU 数量未知"),
  "no-power": t("The hardware has no all-in power", "该硬件没有全口径功率数据"),
  "no-cost": t("The hardware has no price; give your own", "该硬件没有价格，请自行填写"),
  "no-token-mix": t("The share of input tokens is unknown", "输入 token 占比未知"),
  "no-measured-power": t("No valid measured power", "没有有效的实测功率"),
  "no-cpu-power": t("No CPU-side reading (Grace or module) for NVL72", "NVL72 缺少 CPU 侧读数（Grace 或模组）"),
  "unsupported-power-hardware": t("The power model has no profile for the hardware", "功率模型不支持该硬件"),
  "unsupported-power-topology": t("A partial chassis or tray, or unknown hosts", "机箱或托盘未占满，或主机未知"),
  "outside-power-model": t("The workload or its watts are outside the power model", "工作负载或功率超出模型范围"),
  "incompatible-power-basis": t("Neighbouring points differ in basis or sensor", "相邻数据点的测量口径或传感器不同"),
};
export const reasonText = (reason: string) => reasons[reason] ?? reason;

const topologies: Names = {
  "single-node": t("One chassis", "单机箱"),
  "uniform-hosts": t("Chassis, all assumed to draw the mean", "多机箱（假定均为平均功率）"),
  "worker-hosts": t("The workers' chassis", "各工作进程的机箱"),
  "nvl72-trays": t("NVL72 trays", "NVL72 托盘"),
};
const bases: Names = {
  chassis: t("GPU boards, with a modelled chassis", "GPU 板卡实测，机箱建模"),
  module: t("Whole modules", "整个模组"),
  "gpu-plus-grace": t("GPU boards and Grace sockets", "GPU 板卡与 Grace 插槽"),
};
const sensors: Names = { module: t("Module", "模组"), "grace-socket": t("Grace socket", "Grace 插槽") };

export function modelledFacts(modelled: Modelled): [name: string, value: string][] {
  const { measured_basis: basis, power_sensor: sensor } = modelled;
  const layouts = modelled.knots.map(({ topology, gpus }) => `${topologies[topology] ?? topology}, ${gpus} GPU`);
  return [
    [t("Topology", "拓扑"), [...new Set(layouts)].join(" / ")],
    [t("Measured basis", "测量口径"), bases[basis] ?? basis],
    [t("Sensor", "传感器"), sensor === null ? t("GPU board", "GPU 板卡") : (sensors[sensor] ?? sensor)],
    [t("PUE × reserve", "PUE × 备用系数"), `${modelled.pue} × ${modelled.reserve}`],
    [t("Power profile", "功率模型"), modelled.system_power_profile],
  ];
}

export const measuredRange = (row: ProfitRow) =>
  `${formatFigure(row.least_tokens_per_s)}–${formatFigure(row.most_tokens_per_s)} ${perUser}`;

export const usdSpan = (from: number | null, to: number | null) =>
  `${formatUsd(from)} ${t("to", "至")} ${formatUsd(to)}`;

export function areExamples(
  inputs: Pick<ProfitInputs, "input_usd_per_million" | "output_usd_per_million">,
  controls: Controls,
) {
  return controls.example_prices.some(
    (example) =>
      example.input_usd_per_million === inputs.input_usd_per_million &&
      example.output_usd_per_million === inputs.output_usd_per_million,
  );
}

interface Shown {
  study: Study;
  controls: Controls;
  inputs: ProfitInputs;
  statistic: string;
  power: Power;
  rows: readonly ProfitRow[];
}

export function captionOf({ study, controls, inputs, statistic, power, rows }: Shown): string {
  const { target_tokens_per_s: target, utilization_pct: busy, licence_fee_pct: fee } = inputs;
  const [input, cached, output] = [
    inputs.input_usd_per_million,
    inputs.cached_usd_per_million,
    inputs.output_usd_per_million,
  ].map((usd) => `$${Number(usd.toPrecision(12))}`) as [string, string, string];
  const prices = areExamples(inputs, controls) ? t("Example prices", "示例价格") : t("Prices", "价格");
  const kinds = power === "compare" ? `${powerNames.provisioned} / ${powerNames.modelled}` : powerNames[power];
  const models = rows.flatMap(({ modelled }) =>
    modelled
      ? [
          modelledFacts(modelled)
            .map(([name, value]) => `${name}: ${value}`)
            .join("; ") + ".",
        ]
      : [],
  );
  return [
    studyText(study),
    t(
      `Official frontiers at ${target} ${perUser} (${statisticName(statistic)}), ${basisUnits[inputs.basis]}. ` +
        `Utilisation ${busy}%, licence fee ${fee}% of revenue. ` +
        `${prices} per million tokens: ${input} input, ${cached} cached, ${output} output.`,
      `正式前沿曲线在 ${target} ${perUser}（${statisticName(statistic)}）处的结果，按${basisUnits[inputs.basis]}计。` +
        `利用率 ${busy}%，许可费为收入的 ${fee}%。每百万 token 的${prices}：输入 ${input}，缓存 ${cached}，输出 ${output}。`,
    ),
    tariffText(inputs),
    inputs.basis === "gw-year" && t(`Power: ${kinds}.`, `功率：${kinds}。`),
    study.agentic &&
      (inputs.hit_rate === "theoretical"
        ? t("Billed by the trace's theoretical cache hit rate.", "按轨迹的理论缓存命中率计费。")
        : t("Billed by the server's cache hit rate.", "按服务器的缓存命中率计费。")),
    rows.some((row) => row.billed_cache_hit_rate === null) &&
      t(
        "With fixed lengths or an unknown hit rate, all input pays the full price.",
        "固定长度或命中率未知时，所有输入均按全价计费。",
      ),
    ...new Set(models),
    rows.some((row) => row.modelled?.outside_validated_workload === true) &&
      t("The power model is not validated for this workload.", "功率模型未针对此工作负载验证。"),
  ]
    .filter((sentence) => sentence !== false)
    .join(" ");
}
