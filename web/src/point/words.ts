import type { Figure } from "../data/figure";
import { dash, formatCount, formatFigure } from "../ui/format";
import { t } from "../ui/language";
import type { Latency, Point } from "./answer";

export const latencyNames: Record<Latency, string> = {
  ttft_ms: t("Time to first token", "首 token 延迟"),
  tpot_ms: t("Time per output token", "每输出 token 耗时"),
  itl_ms: t("Gap between chunks", "分块间隔"),
  e2e_ms: t("End to end", "端到端延迟"),
};

export const withUnit = (value: Figure | undefined, unit: string) =>
  typeof value === "number" ? `${formatFigure(value)} ${unit}` : dash;

export const sentences = (...parts: (string | false)[]) => parts.filter((part) => part !== false).join(t(" ", ""));

export function loadName({
  pressure: { loop, concurrency, requests_per_s, speedup },
}: Pick<Point, "pressure">): string {
  if (loop === "schedule") return t(`schedule at ${speedup ?? 1}x`, `按时间表 ${speedup ?? 1} 倍速`);
  const parts = [
    requests_per_s !== null && t(`${requests_per_s} req/s`, `${requests_per_s} 请求/秒`),
    concurrency !== null && t(`${formatCount(concurrency)} concurrent`, `并发 ${formatCount(concurrency)}`),
  ].filter((part) => part !== false);
  return parts.length > 0 ? parts.join(", ") : dash;
}

export function workloadName({ workload: { kind, isl, osl, source } }: Point): string {
  if (isl !== null && osl !== null) {
    const [input, output] = [formatCount(isl), formatCount(osl)];
    return t(`${input} in, ${output} out`, `输入 ${input}，输出 ${output}`);
  }
  return `${kind === "agentic" ? t("agentic", "智能体") : kind} ${source}`.trim();
}
