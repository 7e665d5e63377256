import { useState } from "preact/hooks";
import { exported } from "../data/ask";
import { priceWords, tierName } from "../planner/tariff";
import { NumberField, Select } from "../ui/controls";
import { t } from "../ui/language";
import { setQuery, type Changes } from "../ui/use-query";
import { MetricPicker } from "./metric-picker";
import { atBoundary, boundaries, boundaryOf, isPower, usualMetric, type Comparison } from "./metrics";
import type { Selection } from "./selection";
import { xAxesOf } from "./use-scope";
import { xName } from "./words";

/** A ruler means nothing on another axis, so they go and their mode stays. */
function changeAxis(changes: Changes) {
  setQuery({ ...changes, i_rulers: new URLSearchParams(location.search).has("i_rulers") ? "" : null });
}

export function chooseMetric(id: string) {
  changeAxis({ i_metric: id === usualMetric ? null : id, i_display: null, trace: null, tokens: null, per: null });
}

const choices = (labels: Record<string, string>) => Object.entries(labels).map(([value, label]) => ({ value, label }));
const scopes = choices({
  all: t("All GPUs", "全部 GPU"),
  prefill: t("Prefill", "预填充"),
  decode: t("Decode", "解码"),
});

/** Pools have only a mean, and the other boundaries only mean watts. */
function WattControls({ selection: { metric, timeline } }: { selection: Selection }) {
  const [unit = "power", word = ""] = metric.id.split("-");
  const reading = boundaryOf(metric.id) === "gpu-measured" ? word : "mean";
  const ofPool = reading === "prefill" || reading === "decode";
  return (
    <>
      <Select
        label={t("Scope", "范围")}
        choices={scopes}
        value={ofPool ? reading : "all"}
        onChange={(scope) => chooseMetric(`${unit}-${scope === "all" ? "mean" : scope}`)}
      />
      <Select
        label={t("Statistic", "统计量")}
        choices={choices({ mean: t("Mean", "平均值"), p75: "P75", p90: "P90" })}
        value={ofPool ? "mean" : reading}
        onChange={(statistic) => chooseMetric(`${unit}-${statistic}`)}
      />
      <Select
        label={t("Display", "显示")}
        choices={choices({ power: "W", tdp: "% TDP", timeline: t("Timeline", "时间线") })}
        value={timeline ? "timeline" : unit}
        onChange={(display) =>
          display === "timeline" ? changeAxis({ i_display: "timeline" }) : chooseMetric(`${display}-${reading}`)
        }
      />
    </>
  );
}

function EnergyControls({ selection: { metric } }: { selection: Selection }) {
  const scope = /prefill|decode/.exec(metric.id)?.[0] ?? "all";
  const per = metric.id === "energy-prefill" ? "input" : (/input|total|request/.exec(metric.id)?.[0] ?? "output");
  const ofPrefill: Partial<Record<string, string>> = { input: "prefill", output: "prefill-output" };
  return (
    <>
      <Select
        label={t("Scope", "范围")}
        choices={scopes}
        value={scope}
        onChange={(next) => chooseMetric(`energy-${next === "all" ? per : next}`)}
      />
      <Select
        label={t("Energy per", "能耗单位")}
        choices={choices({
          output: t("Output token", "输出 token"),
          input: t("Input token", "输入 token"),
          total: t("Any token", "任意 token"),
          request: t("Request", "请求"),
        })}
        value={per}
        onChange={(next) => chooseMetric(`energy-${(scope === "prefill" ? ofPrefill[next] : undefined) ?? next}`)}
      />
    </>
  );
}

function PowerControls({ selection }: { selection: Selection }) {
  const { metric } = selection;
  return (
    <>
      <Select
        label={t("Boundary", "边界")}
        choices={boundaries.map(({ id, name }) => ({ value: id, label: name }))}
        value={boundaryOf(metric.id)}
        onChange={(boundary) => chooseMetric(atBoundary(metric, boundary))}
      />
      {metric.family === "power" ? <WattControls selection={selection} /> : <EnergyControls selection={selection} />}
      <Select<Comparison>
        label={t("Compare", "对比")}
        choices={[
          { value: "", label: t("Off", "关闭") },
          { value: "boundaries", label: t("Boundaries", "各边界") },
          { value: "roles", label: t("Roles", "各角色") },
        ]}
        value={selection.comparison}
        onChange={(comparison) => setQuery({ i_pcompare: comparison === "" ? null : comparison, i_poff: null })}
      />
    </>
  );
}

function CostControls({ selection: { scatter, scope, tier, groups, key } }: { selection: Selection }) {
  const [openAtFirst] = useState(scope.prices.size > 0);
  const byHardware = new Map(groups.flatMap(({ series }) => series).map((series) => [series.hardware, series]));
  const setPrice = (hardware: string, usd: number | null) => {
    const prices = new Map(scope.prices);
    if (usd === null) prices.delete(hardware);
    else prices.set(hardware, usd);
    setQuery({ i_price: priceWords(prices) }, "replace");
  };
  return (
    <>
      <Select
        label={t("Cost tier", "成本档位")}
        choices={scatter.tiers.map((each) => ({ value: each, label: tierName(each) }))}
        value={tier}
        onChange={(next) => changeAxis({ i_tier: next === scatter.default_tier ? null : next })}
      />
      {!exported && (
        <details class="drop" open={openAtFirst}>
          <summary>{t("Own prices, $ per GPU-hour", "自定价格（美元/GPU 小时）")}</summary>
          <div class="controls">
            {[...byHardware].map(
              ([hardware, series]) =>
                hardware !== null && (
                  <NumberField
                    key={hardware}
                    label={series.hardware_name ?? hardware}
                    value={scope.prices.get(hardware) ?? null}
                    placeholder={String(series.metrics[key]?.usd_per_gpu_hour ?? "")}
                    fits={(usd) => usd > 0}
                    onChange={(usd) => setPrice(hardware, usd)}
                  />
                ),
            )}
          </div>
        </details>
      )}
    </>
  );
}

export function AxisControls({ selection }: { selection: Selection }) {
  const { metric, scatter, scope, study } = selection;
  return (
    <div class="controls">
      <MetricPicker selection={selection} onPick={chooseMetric} />
      {!selection.timeline && (
        <Select
          label={t("X axis", "横轴")}
          choices={xAxesOf(study).map((x) => ({ value: x, label: xName({ ...scatter, x }, study).name }))}
          value={scope.x}
          onChange={(x) => changeAxis({ i_x: x === "interactivity" ? null : x })}
        />
      )}
      {study.agentic && (
        <Select
          label={t("Percentile", "分位数")}
          choices={choices({ p90: "p90", p75: "p75" })}
          value={scope.percentile as string}
          onChange={(percentile) => changeAxis({ i_pctl: percentile === "p90" ? null : percentile })}
        />
      )}
      {isPower(metric) && <PowerControls selection={selection} />}
      {metric.family === "cost" && <CostControls selection={selection} />}
    </div>
  );
}
