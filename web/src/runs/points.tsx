import { useState } from "preact/hooks";
import { ChartPanel } from "../chart/chart-panel";
import { exported } from "../data/ask";
import { Standing } from "../point/standing";
import { loadName } from "../point/words";
import { formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { ViewLink } from "../ui/link";
import { Empty } from "../ui/notices";
import { csvRows, DataTable, type Column } from "../ui/table";
import { toldLabel } from "../ui/told";
import type { RunPage, RunPoint } from "./answer";

const figures: Column<RunPoint>[] = [
  { key: "model", title: t("Model", "模型"), text: true, value: (point) => point.model },
  {
    key: "deployment",
    title: t("Deployment", "部署"),
    text: true,
    value: (point) => point.case ?? point.deployment_label,
  },
  {
    key: "workload",
    title: t("Workload", "工作负载"),
    text: true,
    value: (point) => point.workload_label,
    show: (point) => toldLabel(point.workload_label),
  },
  { key: "load", title: t("Load", "负载"), text: true, value: (point) => point.pressure_label, show: loadName },
  { key: "total_tokens_per_s", title: t("Total", "总吞吐"), unit: "tok/s", value: (point) => point.total_tokens_per_s },
  {
    key: "total_tokens_per_s_per_gpu",
    title: t("Per GPU", "每 GPU"),
    unit: "tok/s",
    value: (point) => point.total_tokens_per_s_per_gpu,
  },
  {
    key: "interactivity_tokens_per_s",
    title: t("Per user", "每用户"),
    unit: "tok/s",
    value: (point) => point.interactivity_tokens_per_s,
  },
  {
    key: "ttft_p99_ms",
    title: "TTFT p99",
    unit: "ms",
    value: (point) => point.ttft_p99_ms,
    show: ({ point_id, ttft_p99_ms, has_requests }) =>
      ttft_p99_ms === null || !has_requests ? (
        formatFigure(ttft_p99_ms)
      ) : (
        <ViewLink view="point" with={{ point: String(point_id), tab: "requests" }}>
          {formatFigure(ttft_p99_ms)}
        </ViewLink>
      ),
  },
  {
    key: "avg_power_w",
    title: t("Power", "功率"),
    unit: "W/GPU",
    value: (point) => point.avg_power_w,
    show: (point) => formatFigure(point.avg_power_w) + (point.power_verdict === "unvalidated" ? "*" : ""),
  },
  {
    key: "valid",
    title: t("Standing", "状态"),
    text: true,
    value: (point) => point.valid,
    show: (point) => <Standing {...point} />,
  },
  { key: "power_verdict", title: "", value: (point) => point.power_verdict, csvOnly: true },
  { key: "simulated", title: "", value: (point) => point.simulated, csvOnly: true },
];

export function RunPoints({ page }: { page: RunPage }) {
  const [ticked, setTicked] = useState<number[]>([]);
  const tick = (id: number) =>
    setTicked(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked.slice(-1), id]);
  const named: Column<RunPoint> = {
    key: "point_id",
    title: t("Point", "数据点"),
    text: true,
    value: (point) => point.point_id,
    show: ({ point_id: id }) => (
      <span class="badges">
        {!exported && (
          <input
            type="checkbox"
            aria-label={t(`Compare point ${id}`, `对比数据点 ${id}`)}
            checked={ticked.includes(id)}
            onChange={() => tick(id)}
          />
        )}
        <ViewLink view="point" with={{ point: String(id) }}>
          {t(`Point ${id}`, `数据点 ${id}`)}
        </ViewLink>
      </span>
    ),
  };
  const columns = [named, ...figures];
  const [baseline, point] = ticked.map(String);
  const title = t("Points", "数据点");
  const notes = [
    t("Per-GPU figures are over all the GPUs.", "每 GPU 数值按全部 GPU 计算。"),
    page.points.some((row) => row.power_verdict === "unvalidated") ? t("* Unvalidated.", "* 未经验证。") : "",
  ];
  const compare =
    baseline === undefined || point === undefined ? (
      <span class="caption">{t("Tick two to compare them", "勾选两个数据点进行对比")}</span>
    ) : (
      <ViewLink view="point" with={{ point, baseline, tab: "compare" }}>
        {t(`Compare ${baseline} and ${point}`, `对比 ${baseline} 与 ${point}`)}
      </ViewLink>
    );
  return (
    <ChartPanel
      title={title}
      caption={notes.join(" ").trim()}
      picture={false}
      tools={!exported && page.points.length > 1 && compare}
      csv={() => csvRows(columns, page.points)}
      json={() => page}
    >
      {page.points.length === 0 ? (
        <Empty>{t("This run has no performance points.", "此次运行没有性能数据点。")}</Empty>
      ) : (
        <DataTable label={title} columns={columns} rows={page.points} rowKey={(row) => row.point_id} />
      )}
    </ChartPanel>
  );
}
