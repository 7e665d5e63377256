import type { Tone } from "../ui/controls";
import { formatShare } from "../ui/format";
import { t } from "../ui/language";
import type { Activity, LiveCase, LiveRun } from "./use-live";

export const standings: Record<LiveCase["status"] | LiveRun["state"], { label: string; tone: Tone }> = {
  not_started: { label: t("Not started", "未开始"), tone: "plain" },
  queued: { label: t("Queued", "排队中"), tone: "plain" },
  running: { label: t("Running", "运行中"), tone: "best" },
  done: { label: t("Done", "已完成"), tone: "good" },
  failed: { label: t("Failed", "失败"), tone: "bad" },
  interrupted: { label: t("Interrupted", "已中断"), tone: "caution" },
  unknown: { label: t("Unknown", "未知"), tone: "caution" },
  silent: { label: t("No sign of life", "已失去联系"), tone: "bad" },
};

const steps: Partial<Record<string, string>> = {
  queued: t("waiting for nodes", "等待节点"),
  starting: t("starting the server", "正在启动服务器"),
  preparing: t("preparing requests", "正在准备请求"),
  calibrating: t("calibrating", "正在校准"),
  "warm-up": t("warming up", "正在预热"),
  measuring: t("measuring", "正在测量"),
  asking: t("asking questions", "正在评测"),
  "stopping the server": t("stopping the server", "正在停止服务器"),
};

export function activityText({ step, phase, level, share_done: share }: Activity): string {
  const doing = (steps[step] ?? step) + (share === null ? "" : ` ${formatShare(share, 0)}`);
  return [phase === "benchmark" ? null : phase, level, doing].filter((part) => part !== null).join(" · ");
}

export function timeLeftText(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  const [hours, rest] = [Math.floor(minutes / 60), minutes % 60];
  if (seconds < 90) return t(`about ${Math.ceil(seconds)} s left`, `约剩 ${Math.ceil(seconds)} 秒`);
  if (hours === 0) return t(`about ${minutes} min left`, `约剩 ${minutes} 分钟`);
  return t(`about ${hours} h ${rest} min left`, `约剩 ${hours} 小时 ${rest} 分钟`);
}
