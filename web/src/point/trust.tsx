import { Badge, type Tone } from "../ui/controls";
import { formatCount, formatFigure, formatShare } from "../ui/format";
import { t } from "../ui/language";
import { Panel } from "../ui/layout";
import { DataTable, type Column } from "../ui/table";
import { told } from "../ui/told";
import type { Check, CheckName, Distribution, GpuClock, Point, PointPage } from "./answer";
import { findingLead } from "./finding-words";
import { sentences, withUnit } from "./words";

const states: Record<Check["state"], [Tone, string]> = {
  good: ["good", t("✓ Sound", "✓ 正常")],
  caution: ["caution", t("! Note", "! 注意")],
  bad: ["bad", t("✕ Invalid", "✕ 无效")],
  reported: ["plain", t("As reported", "按来源报告")],
  unknown: ["plain", t("Not recorded", "未记录")],
};

function failures({ point: { requests } }: PointPage) {
  const [failed, sent] = [formatCount(requests?.failed), formatCount(requests?.sent)];
  return t(`${failed} of ${sent} requests failed.`, `${sent} 个请求中 ${failed} 个失败。`);
}

function load({ point }: PointPage) {
  const inFlight = point.time_weighted.effective_concurrency?.mean;
  const [mean, lanes] = [formatFigure(inFlight), point.pressure.concurrency];
  const [sent, asked] = [formatFigure(point.sent_requests_per_s), formatFigure(point.asked_requests_per_s)];
  return sentences(
    point.sent_requests_per_s !== null &&
      t(`${sent} req/s sent, of ${asked} asked.`, `实际发送 ${sent} 请求/秒，目标 ${asked}。`),
    inFlight !== undefined &&
      (lanes === null
        ? t(`${mean} in flight on average.`, `平均在途请求 ${mean}。`)
        : t(`${mean} in flight on average, at concurrency ${lanes}.`, `平均在途请求 ${mean}，设定并发 ${lanes}。`)),
  );
}

function client({ point }: PointPage) {
  const [send, read] = [withUnit(point.client?.send_lag_ms?.p99, "ms"), withUnit(point.client?.read_lag_ms?.p99, "ms")];
  return t(`At p99, sends were ${send} late and reads ${read}.`, `p99 发送滞后 ${send}，读取滞后 ${read}。`);
}

function lengths({ point, trust }: PointPage) {
  const spread = (all: Distribution) =>
    all && all.min !== all.max ? ` (${formatCount(all.min)}–${formatCount(all.max)})` : "";
  const input = formatFigure(trust.mean_input_tokens) + spread(point.input_length);
  const output = formatFigure(trust.mean_output_tokens) + spread(point.output_length);
  const counters: Partial<Record<string, string>> = {
    server: t("Counted by the server.", "由服务器计数。"),
    tokenizer: t("Counted by the tokenizer.", "由分词器计数。"),
  };
  return sentences(
    t(`Mean ${input} in, ${output} out.`, `平均输入 ${input}，输出 ${output}。`),
    counters[point.token_source] ?? false,
  );
}

function cache({ point, trust }: PointPage) {
  const { gpu, cpu, external } = point.cache_hit_rates;
  const shares = [
    [t("by the replies", "按回复统计"), trust.cached_share],
    [t("by the server's counters", "按服务器计数器"), point.server_metrics.prefix_cache_hit_ratio ?? null],
    [t("in GPU memory", "GPU 显存"), gpu],
    [t("on the host", "主机内存"), cpu],
    [t("external", "外部缓存"), external],
  ] as const;
  const given = shares.filter(([, share]) => share !== null);
  const list = given.map(([where, share]) => t(`${formatShare(share)} ${where}`, `${where} ${formatShare(share)}`));
  return t(`Of the prompt tokens: ${list.join(", ")}.`, `提示词 token 命中率：${list.join("，")}。`);
}

function throttling({ trust: { clocks } }: PointPage) {
  const slowed = clocks.filter(({ throttled }) => throttled).length;
  return t(
    `${slowed} of ${clocks.length} GPUs ran below 90% of their top clock for over 5% of their busy time.`,
    `${clocks.length} 个 GPU 中有 ${slowed} 个在超过 5% 的繁忙时间内低于其最高频率的 90%。`,
  );
}

const powerVerdicts: Record<NonNullable<Point["power_verdict"]>, string> = {
  valid: t("The samples passed validation.", "采样已通过验证。"),
  unvalidated: t("Its source gave figures and no verdict.", "来源给出了数值，但没有验证结论。"),
  unavailable: t("There is no valid power, so its figures are withheld.", "没有有效的功率数据，相关数值不予显示。"),
};

const checks: [CheckName, string, (page: PointPage) => string][] = [
  ["failures", t("Failures", "失败"), failures],
  ["load", t("Achieved load", "实际负载"), load],
  ["client", t("Client lag", "客户端滞后"), client],
  ["lengths", t("Token lengths", "实际 token 长度"), lengths],
  ["cache", t("Cache hits", "缓存命中"), cache],
  ["throttling", t("Throttling", "降频"), throttling],
  ["power", t("Power", "功率"), ({ point }) => (point.power_verdict ? powerVerdicts[point.power_verdict] : "")],
  ["other", t("Other", "其他"), () => ""],
];

const clockColumns: Column<GpuClock>[] = [
  { key: "gpu", title: "GPU", text: true, value: (gpu) => gpu.id },
  { key: "top_mhz", title: t("Top", "最高"), unit: "MHz", value: (gpu) => gpu.top_mhz },
  { key: "median_mhz", title: t("Median", "中位数"), unit: "MHz", value: (gpu) => gpu.median_mhz },
  { key: "lowest_mhz", title: t("Lowest", "最低"), unit: "MHz", value: (gpu) => gpu.lowest_mhz },
  {
    key: "dips",
    title: t("Dips", "降频占比"),
    value: (gpu) => gpu.dip_share,
    show: (gpu) => formatShare(gpu.dip_share),
  },
  { key: "hottest_c", title: t("Hottest", "最高温度"), unit: "°C", value: (gpu) => gpu.hottest_c },
];

function Clocks({ clocks }: { clocks: GpuClock[] }) {
  const label = t("Clocks of each GPU", "各 GPU 的频率");
  return (
    <details>
      <summary>{label}</summary>
      <DataTable label={label} columns={clockColumns} rows={clocks} rowKey={(gpu) => gpu.id} sortParameter="clocks" />
      <p class="caption">
        {t(
          "Clocks do not say why they fell, and a GPU held at one low clock throughout shows no dip.",
          "频率无法说明降频原因；全程保持同一低频的 GPU 不会显示降频。",
        )}
      </p>
    </details>
  );
}

export function Trust({ page }: { page: PointPage }) {
  const { checks: results, clocks } = page.trust;
  const shown = checks.filter(([name]) => name !== "other" || results.other.findings.length > 0);
  return (
    <Panel title={t("Can it be trusted?", "是否可信？")}>
      <ul class="trust">
        {shown.map(([name, title, describe]) => {
          const { state, findings } = results[name];
          return (
            <li data-check={name} data-state={state}>
              <h3>
                {title} <Badge tone={states[state][0]}>{states[state][1]}</Badge>
              </h3>
              {state !== "unknown" && <p>{describe(page)}</p>}
              {findings.map(({ code, text, invalidates }) => (
                <p class={invalidates ? "finding bad" : "finding"}>
                  <strong>{findingLead(code, text)}</strong>
                  {told(text)}
                </p>
              ))}
            </li>
          );
        })}
      </ul>
      {clocks.length > 0 && <Clocks clocks={clocks} />}
    </Panel>
  );
}
