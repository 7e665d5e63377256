import type { Result } from "../ci/answers";
import { changeColumns } from "../ci/change";
import { distinct } from "../ci/lists";
import { dayOf, loadTag, speculationOf, topologyName, workloadName } from "../ci/names";
import { originColumns } from "../ci/origin";
import { definitionOf } from "../study/interactivity";
import { dash, formatCount, formatFigure, formatFixed } from "../ui/format";
import { t } from "../ui/language";
import { ViewLink } from "../ui/link";
import type { Column } from "../ui/table";
import { interactivity, metrics } from "./metrics";

function parallelism(row: Result): string {
  const size = (key: "tp" | "dcp") =>
    distinct([row.prefill ?? row.decode, row.decode].map((role) => formatCount(role[key]))).join("+");
  return `${size("tp")} / ${size("dcp")} / ${speculationOf(row) ?? dash}`;
}

function accuracy({ accuracy: scored }: Result) {
  if (!scored) return dash;
  return (
    <span title={`${scored.task}, ${dayOf(scored.date)}`}>
      {formatFixed(scored.score, 4)}
      {!scored.same_deployment && "*"}
    </span>
  );
}

const forCsv = (key: "point_id" | "hardware" | "interactivity_basis" | "simulated"): Column<Result> => ({
  key,
  title: key,
  csvOnly: true,
  value: (row) => row[key],
});

export function resultColumns(rows: readonly Result[]): Column<Result>[] {
  const figures = metrics.map((metric): Column<Result> => {
    if (metric !== interactivity) return metric;
    const show = (row: Result) => (
      <span title={definitionOf(row.interactivity_basis)}>{formatFigure(metric.value(row))}</span>
    );
    return { ...metric, show };
  });
  const shownIfAny = (key: "case" | "precision", title: string): Column<Result> => ({
    key,
    title,
    text: true,
    csvOnly: rows.every((row) => row[key] === null),
    value: (row) => row[key],
  });
  return [
    { key: "backend", title: t("Backend", "后端"), text: true, value: (row) => row.engine },
    { key: "model", title: t("Model", "模型"), text: true, value: (row) => row.model },
    shownIfAny("case", t("Case", "用例")),
    shownIfAny("precision", t("Precision", "精度")),
    { key: "topology", title: t("Topology", "拓扑"), text: true, value: topologyName },
    { key: "workload", title: "ISL/OSL", text: true, value: (row) => workloadName(row.workload_label) },
    {
      key: "concurrency",
      title: t("Concurrency", "并发数"),
      value: (row) => row.concurrency,
      show: (row) => (row.loop === "closed" ? formatCount(row.concurrency) : loadTag(row)),
    },
    { key: "asked_requests_per_s", title: "", csvOnly: true, value: (row) => row.asked_requests_per_s },
    ...figures.slice(0, 2),
    ...changeColumns("_pct"),
    { key: "tpot_change_pct", title: "", csvOnly: true, value: (row) => row.change?.tpot_pct?.amount },
    { key: "tp_dcp_spec", title: "TP / DCP / spec", text: true, value: parallelism },
    ...figures.slice(2),
    {
      key: "completed_requests",
      title: t("Requests", "请求数"),
      value: (row) => row.completed,
      show: (row) => formatCount(row.completed),
    },
    { key: "accuracy", title: t("Accuracy", "准确率"), value: (row) => row.accuracy?.score, show: accuracy },
    ...originColumns,
    {
      key: "log",
      title: t("Log", "日志"),
      text: true,
      value: (row) => row.log,
      show: (row) =>
        row.log === null ? (
          dash
        ) : (
          <ViewLink view="point" with={{ point: String(row.point_id), tab: "logs" }}>
            {row.log}
          </ViewLink>
        ),
    },
    ...(["point_id", "hardware", "interactivity_basis", "simulated"] as const).map(forCsv),
  ];
}
