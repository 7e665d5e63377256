import { Swatch } from "../chart/look";
import { formatCount, formatFigure } from "../ui/format";
import { t } from "../ui/language";
import type { Column } from "../ui/table";
import { toldLabel } from "../ui/told";
import { Words } from "../ui/words";
import { valueAt, type Latency } from "./answer";
import { nameOfAxis, type Selection } from "./selection";
import { Standing } from "./standing";
import { traceName, type Dot } from "./traces";
import { stateName, xName } from "./words";

const latencies: Latency[] = ["ttft_p50_ms", "ttft_p99_ms", "tpot_p50_ms", "tpot_p99_ms", "e2e_p50_ms"];

function csvOnly(key: string, value: Column<Dot>["value"]): Column<Dot> {
  return { key, title: key, value, csvOnly: true };
}

function figureColumns(selection: Selection): Column<Dot>[] {
  const { metric, scatter, study, variants } = selection;
  const compared = variants.length > 0;
  const key = !compared ? metric.column : metric.family === "power" ? "w_per_gpu" : "joules_per_output_token";
  const banded = [selection.key, ...variants.map((variant) => variant.key)].some((each) => each.endsWith("modeled"));
  const axis = (x: typeof scatter.x, value: Column<Dot>["value"]): Column<Dot> => {
    const { name, unit, column } = xName({ ...scatter, x }, study);
    return {
      key: column,
      title: name,
      unit: x === "interactivity" ? t("tok/s per user", "token/s/用户") : unit,
      value,
    };
  };
  const rates = selection.metrics.filter(({ id }) => /^throughput-(total|output)$/.test(id) && id !== metric.id);
  return [
    axis("interactivity", ({ point }) => point.interactivity_tokens_per_s),
    ...(scatter.x === "interactivity" ? [] : [axis(scatter.x, ({ point }) => point.x)]),
    {
      key,
      title: nameOfAxis(selection),
      unit: metric.unit,
      value: ({ y }) => y,
      show: ({ y, state }) => <span title={y === null ? stateName(state) : undefined}>{formatFigure(y)}</span>,
    },
    ...(banded
      ? [
          { key: `low_${key}`, title: t("Low", "下限"), unit: metric.unit, value: ({ low }: Dot) => low },
          { key: `high_${key}`, title: t("High", "上限"), unit: metric.unit, value: ({ high }: Dot) => high },
        ]
      : []),
    ...rates.map(({ id, name, unit, column }) => ({
      key: column,
      title: name,
      unit: unit.replace("tokens/s per ", "tok/s/"),
      value: ({ trace, place }: Dot) => valueAt(trace.series, id, place),
    })),
    ...latencies.map((latency) => {
      const [name = "", statistic = ""] = latency.split("_");
      return {
        key: latency,
        title: name.toUpperCase(),
        unit: `${statistic}, ms`,
        value: ({ point }: Dot) => point[latency],
      };
    }),
  ];
}

export function columnsOf(selection: Selection): Column<Dot>[] {
  return [
    csvOnly("point_id", ({ point }) => point.point_id),
    {
      key: "series",
      title: t("Curve", "曲线"),
      text: true,
      value: ({ trace }) => trace.series.name,
      show: ({ trace }) => (
        <div class="curve">
          <Swatch color={trace.color} shape={trace.shape} />
          <Words text={traceName(trace)} />
        </div>
      ),
    },
    ...(selection.variants.length > 0 ? [csvOnly("compare_series", ({ trace }) => trace.variant?.key)] : []),
    {
      key: "load",
      title: t("Load", "负载"),
      text: true,
      value: ({ point }) => point.load,
      show: ({ point }) => toldLabel(point.load),
    },
    {
      key: "verdict",
      title: t("Verdict", "结论"),
      text: true,
      value: ({ point }) => (!point.valid ? "invalid" : point.superseded_by === null ? "valid" : "superseded"),
      show: (dot) => <Standing dot={dot} />,
    },
    ...figureColumns(selection),
    {
      key: "completed_requests",
      title: t("Requests", "请求数"),
      unit: t("done / sent", "完成 / 发送"),
      value: ({ point }) => point.completed,
      show: ({ point }) => `${formatCount(point.completed)} / ${formatCount(point.sent)}`,
    },
    { key: "layout", title: t("Layout", "并行方式"), text: true, value: ({ point }) => point.layout },
    csvOnly("gpus", ({ point }) => point.gpus),
    csvOnly("on_curve", ({ onCurve }) => onCurve),
    csvOnly("state", ({ state }) => state),
    ...(selection.metric.family === "cost"
      ? [csvOnly("usd_per_gpu_hour", ({ trace }) => trace.series.metrics[selection.key]?.usd_per_gpu_hour)]
      : []),
    csvOnly("date", ({ point }) => point.date),
    csvOnly("run", ({ point }) => point.run),
    csvOnly("unofficial", ({ trace }) => trace.series.overlay !== null),
    csvOnly("simulated", () => selection.study.simulated),
  ];
}
