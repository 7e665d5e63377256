import { t } from "../ui/language";
import { told } from "../ui/told";

const names: Partial<Record<string, string>> = {
  failures: t("Requests failed", "部分请求失败"),
  throttled: t("Rate limited", "被服务器限流"),
  context_overflow: t("Prompts too long", "提示词超出上下文"),
  no_requests: t("Nothing was sent", "未发送请求"),
  no_completions: t("Nothing completed", "没有请求完成"),
  unfinished: t("Cut short at the end", "结束时有请求被取消"),
  mostly_unfinished: t("Mostly cut short", "多数请求被取消"),
  warm_up_failures: t("Warm-up failed", "预热请求失败"),
  resent: t("Sent again", "请求被重发"),
  server_ended: t("The server ended", "服务器中途退出"),
  interrupted: t("Interrupted", "运行被中断"),
  load_not_reached: t("Load not reached", "未达到目标负载"),
  held_back: t("Held back", "请求受并发上限阻滞"),
  token_cap: t("Token cap reached", "达到 token 上限"),
  client_bound: t("The client was the limit", "客户端成为瓶颈"),
  client_lag: t("Late sends", "发送滞后"),
  merged_chunks: t("Chunks read together", "分块被合并读取"),
  proxy: t("Through a proxy", "经过代理"),
  estimated_tokens: t("Estimated counts", "token 数为估算值"),
  short_replies: t("Short replies", "回复提前结束"),
  input_length: t("Other input length", "输入长度与设定不符"),
  output_length: t("Other output length", "输出长度与服务器计数不符"),
  uncalibrated: t("Uncalibrated prompts", "提示词长度未校准"),
  unplanned_cache_hits: t("Unplanned cache hits", "计划外的缓存命中"),
  too_few_samples: t("Few samples", "样本过少"),
  not_streamed: t("Not streamed", "回复未流式返回"),
  speculative_decoding: t("Drafts on random text", "随机文本上的推测解码"),
  overridden: t("Corrected", "数据已更正"),
  failed_requests: t("Requests failed", "部分请求失败"),
  partial_records: t("Records are missing", "记录不完整"),
  gave_up: t("Gave up", "已放弃"),
  warm_up_failed: t("Warm-up failed", "预热失败"),
  empty_outputs: t("Empty outputs", "输出为空"),
  unused_output_length: t("Output length unused", "输出长度未使用"),
  dropped_conversations: t("Conversations left out", "部分对话被剔除"),
  unanswered_conversations: t("Conversations left out", "部分对话被剔除"),
  unpaired_messages: t("Messages left out", "部分消息被剔除"),
  dropped_sub_agents: t("Sub-agents left out", "部分子智能体被剔除"),
  ignored_fields: t("Fields unused", "字段未使用"),
  missing_hash_ids: t("Hash ids are missing", "缺少哈希 id"),
  server_metrics_unavailable: t("No server metrics", "没有服务器指标"),
  server_metrics_missed: t("Server metrics missed", "服务器指标有缺失"),
  server_metrics_reset: t("Server metrics reset", "服务器指标被重置"),
  server_metrics_skipped: t("Server metrics unreadable", "服务器指标无法读取"),
  server_metrics_dropped: t("Server metrics left out", "部分服务器指标被略去"),
  power_required: t("Power was required", "缺少必需的功率"),
  power_roles: t("Roles share a GPU", "角色共用 GPU"),
  power_short_window: t("Short window", "测量窗口过短"),
  power_unfinished: t("Energy of cut requests", "含被取消请求的能量"),
  power_sensor: t("Sensor", "传感器异常"),
  power_clock: t("Clock offset", "时钟偏差"),
  power_idle_gpu: t("Idle GPU", "GPU 始终空闲"),
  sampling_gap_exceeded: t("Gap in the samples", "采样间隔过大"),
  benchmark_window_not_bracketed: t("Samples miss the window", "采样未覆盖测量窗口"),
  expected_gpu_count_mismatch: t("Wrong number of GPUs", "GPU 数量不符"),
  telemetry_file_missing: t("No power log", "缺少功率日志"),
};

/** A code that is new to this page reads as its own words. */
export const findingName = (code: string) =>
  (Object.hasOwn(names, code) ? names[code] : null) ?? code.replaceAll("_", " ");

/** What goes before a finding's sentence. A code with no name adds nothing to a sentence that has been translated. */
export function findingLead(code: string, text: string): string {
  return !Object.hasOwn(names, code) && told(text) !== text ? "" : findingName(code) + t(": ", "：");
}

/** A verdict's entries read "code: sentence". */
export function findingText(entry: string): string {
  const [, code, text = ""] = /^(\w+): (.*)$/s.exec(entry) ?? [];
  return code === undefined ? told(entry) : findingLead(code, text) + told(text);
}
