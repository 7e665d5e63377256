import { useState } from "preact/hooks";
import { exported, type Problem } from "../data/ask";
import { counted } from "../ui/format";
import { t } from "../ui/language";
import { ViewLink } from "../ui/link";
import { told } from "../ui/told";
import type { Entry } from "./answers";
import { entryName, mostRuns } from "./selection";

export interface Undrawn {
  entry: Entry;
  reason: string;
  error?: Problem | undefined;
}

const reasonNames: Record<string, string> = {
  not_validated: t("Its power was not validated", "功率未通过验证"),
  no_log: t("No power log is stored with it", "未存储功率日志"),
  no_samples: t("Its log has no GPU power around the window", "日志在窗口附近没有 GPU 功率"),
  no_window: t("It records no window in the sweep's log", "未记录其在整轮日志中的窗口"),
  job_gpus_unknown: t("Nothing says which of the logged GPUs were the job's", "无法确定日志中哪些 GPU 属于该任务"),
  unreadable: exported
    ? t("This copy cannot give its trace", "此副本无法提供其曲线")
    : t("Its log cannot be read", "无法读取日志"),
  run_limit: t(
    `At most ${mostRuns} runs are drawn; choose a point to see it`,
    `最多绘制 ${mostRuns} 次运行；选择数据点即可查看`,
  ),
};

function Item({ entry, reason, error }: Undrawn) {
  const id = String(entry.point_id);
  return (
    <li>
      {reason === "run_limit" ? (
        <ViewLink view="frontier" keep with={{ trace: id }}>
          {entryName(entry)}
        </ViewLink>
      ) : (
        <ViewLink view="point" with={{ point: id }}>
          {entryName(entry)}
        </ViewLink>
      )}
      {` · ${entry.run_label}`}
      {error && `: ${told(error.problem)}`}
    </li>
  );
}

function Fold({ reason, points }: { reason: string; points: Undrawn[] }) {
  const [open, setOpen] = useState(false);
  return (
    <details class="sampled-fold" data-reason={reason} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {t(`${counted(points.length, "point")} not drawn. `, `${points.length} 个数据点未绘制。`)}
        {reasonNames[reason] ?? reason}
      </summary>
      <ul>{open && points.map((point) => <Item key={point.entry.point_id} {...point} />)}</ul>
    </details>
  );
}

export function UndrawnList({ points }: { points: Undrawn[] }) {
  const reasons = [...new Set(points.map(({ reason }) => reason))];
  return (
    <>
      {reasons.map((reason) => (
        <Fold key={reason} reason={reason} points={points.filter((point) => point.reason === reason)} />
      ))}
    </>
  );
}
