import { dash, formatCount, formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { Facts, Panel } from "../ui/layout";
import { told, toldStep } from "../ui/told";
import type { Boundary, BoundaryKey, BoundaryName, MeasuredPower, PointPage, Step } from "./answer";
import { withUnit } from "./words";

const boundaries: [BoundaryName, string, string][] = [
  ["gpu_measured", t("GPU, measured", "GPU 实测"), t("The mean of the GPUs' sensors", "GPU 传感器的均值")],
  ["gpu_provisioned", t("GPU, provisioned", "GPU 预留"), t("The GPU's TDP", "GPU 的 TDP")],
  ["utility_provisioned", t("Utility, provisioned", "市电预留"), t("All-in, cooling included", "全部功耗，含制冷")],
  ["utility_modeled", t("Utility, modelled", "市电建模"), t("Modelled AC power × PUE", "建模的交流功率 × PUE")],
];

const reasons: Partial<Record<string, string>> = {
  workload: t("Workload outside the model", "工作负载不在模型范围内"),
  hardware: t("Hardware outside the model", "硬件不在模型范围内"),
  topology: t("Topology outside the model", "拓扑不在模型范围内"),
  telemetry: t("No validated telemetry", "没有经过验证的遥测"),
  "gpu-count": t("The GPU counts disagree", "GPU 数量不一致"),
  "cpu-telemetry": t("No Grace or module reading", "没有 Grace 或模组读数"),
  "role-power": t("No power for each role", "缺少各角色的功率"),
  "model-domain": t("Load outside the model", "负载超出模型范围"),
  "no-hardware-figure": t("No hardware spec", "缺少硬件规格"),
  "no-throughput": t("No throughput", "缺少吞吐量"),
  "gpu-count-unknown": t("GPU count unknown", "GPU 数量未知"),
  "no-valid-telemetry": t("No valid telemetry", "没有有效的遥测"),
};

function BoundaryFigure({ boundary, name, unit }: { boundary: Boundary; name: BoundaryKey; unit: string }) {
  const [low, high] = [boundary.low?.[name] ?? null, boundary.high?.[name] ?? null];
  return (
    <p data-figure={name}>
      <strong>{formatFigure(boundary[name])}</strong> {unit}
      {low !== null && high !== null && ` (${formatFigure(low)}–${formatFigure(high)})`}
    </p>
  );
}

function Sensors({ power }: { power: MeasuredPower }) {
  const cpu = power.power_audit.cpu;
  const watts = (title: string, value: number | null) => value !== null && ([title, withUnit(value, "W")] as const);
  const sockets = `${formatCount(cpu?.observed_sockets)} / ${formatCount(cpu?.expected_sockets)}`;
  return (
    <Facts
      facts={[
        watts(t("All GPUs, mean", "全部 GPU 均值"), power.avg_total_gpu_power_w),
        watts(t("P90 per GPU", "每 GPU P90"), power.p90_power_w),
        watts(t("Per prefill GPU", "每个预填充 GPU"), power.prefill_avg_power_w),
        watts(t("Per decode GPU", "每个解码 GPU"), power.decode_avg_power_w),
        watts(t("Per Grace socket", "每个 Grace 插槽"), power.avg_cpu_socket_power_w),
        watts(t("All Grace sockets", "全部 Grace 插槽"), power.avg_total_cpu_power_w),
        watts(t("All modules, GPUs inside", "全部模组（含 GPU）"), power.avg_total_module_power_w),
        power.cpu_power_valid !== null && [
          t("CPU-side reading", "CPU 侧读数"),
          [
            power.cpu_power_valid === 1 ? t("valid", "有效") : t("not valid", "无效"),
            cpu?.sensor_kind ?? dash,
            t(`${sockets} sockets`, `${sockets} 个插槽`),
          ].join(" · "),
        ],
      ]}
    />
  );
}

function Chain({ steps, notes }: { steps: Step[]; notes: string[] }) {
  return (
    <details>
      <summary>{t("How each figure follows from the samples", "各数值如何由采样得出")}</summary>
      <ol class="chain">
        {steps.map(({ name, value, unit, input, source }) => (
          <li>
            <strong>
              {toldStep(name)}
              {value !== null && `: ${value.toLocaleString("en", { maximumSignificantDigits: 6 })} ${toldStep(unit)}`}
            </strong>
            <code>{toldStep(input)}</code>
            <small>{toldStep(source)}</small>
          </li>
        ))}
      </ol>
      <p class="caption">{notes.map(told).join(" ")}</p>
    </details>
  );
}

export function Power({ page: { point, power } }: { page: PointPage }) {
  const { status, pue, profile, revision, notes = [] } = power.modelled;
  return (
    <Panel title={t("Power, from the GPU to the meter", "功率：从 GPU 到电表")}>
      <ul class="boundaries">
        {boundaries.map(([name, title, meaning]) => {
          const boundary = power.boundaries[name];
          const absent = boundary.absent.w_per_gpu ?? boundary.absent.joules_per_output_token;
          return (
            <li data-boundary={name}>
              <h3>{title}</h3>
              <small>{meaning}</small>
              <BoundaryFigure boundary={boundary} name="w_per_gpu" unit="W/GPU" />
              <BoundaryFigure
                boundary={boundary}
                name="joules_per_output_token"
                unit={t("J/output token", "J/输出 token")}
              />
              {absent && <small title={told(absent.detail)}>{reasons[absent.reason] ?? told(absent.detail)}</small>}
              {name === "gpu_measured" && power.boundaries.unvalidated && <small>{t("Unvalidated", "未经验证")}</small>}
              {name === "utility_modeled" && status === "ok" && (
                <small>
                  PUE {pue} · {profile} · {revision}
                </small>
              )}
            </li>
          );
        })}
      </ul>
      {point.power && <Sensors power={point.power} />}
      <Chain steps={power.explanation} notes={notes} />
    </Panel>
  );
}
