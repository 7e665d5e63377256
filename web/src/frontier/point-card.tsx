import { Swatch } from "../chart/look";
import { findingName } from "../point/finding-words";
import { Badge } from "../ui/controls";
import { formatCount, formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { Facts } from "../ui/layout";
import { OutsideLink, ViewLink } from "../ui/link";
import { toldLabel } from "../ui/told";
import { Words } from "../ui/words";
import { stateAt, type Point } from "./answer";
import { boundaryOf, isPower } from "./metrics";
import type { Selection } from "./selection";
import { Findings, Standing } from "./standing";
import { traceName, type Dot } from "./traces";
import { modelSentences, stateName, xName } from "./words";

export function RunLink({ point }: { point: Point }) {
  if (point.run === null) return null;
  return (
    <ViewLink view="runs" with={{ run: point.run }}>
      {t("Run", "运行")} {point.run.length > 24 ? point.run.slice(0, 12) : point.run}
    </ViewLink>
  );
}

export function PointLinks({ dot: { point, place, trace }, selection }: { dot: Dot; selection: Selection }) {
  const measured = isPower(selection.metric) && boundaryOf(trace.variant?.key ?? selection.key) === "gpu-measured";
  return (
    <p class="point-links">
      <ViewLink view="point" with={{ point: String(point.point_id) }}>
        {t("Point page", "数据点详情")}
      </ViewLink>
      <RunLink point={point} />
      {point.run_url !== null && <OutsideLink url={point.run_url}>{t("CI log", "CI 日志")}</OutsideLink>}
      {measured && stateAt(trace.series, "power-mean", place) === "validated" && (
        <ViewLink view="frontier" keep with={{ i_display: "timeline", trace: String(point.point_id) }}>
          {t("View power trace", "查看功率曲线")}
        </ViewLink>
      )}
    </p>
  );
}

export function PointCard({ dot, selection, pinned }: { dot: Dot; selection: Selection; pinned: boolean }) {
  const { point, trace } = dot;
  const { metric, study } = selection;
  const x = xName(selection.scatter, study);
  const power = stateAt(trace.series, "power-mean", dot.place);
  const modelled = boundaryOf(trace.variant?.key ?? selection.key) === "utility-modeled";
  return (
    <div class="card frontier-card" role={pinned ? undefined : "tooltip"}>
      <h3>
        <Swatch color={trace.color} shape={trace.shape} />
        <Words text={traceName(trace)} />
      </h3>
      <p class="badges">
        <Standing dot={dot} />
        {study.simulated && <Badge tone="caution">{t("Simulated", "模拟")}</Badge>}
      </p>
      <Facts
        facts={[
          [trace.variant?.short ?? metric.name, `${formatFigure(dot.y)} ${metric.unit}`],
          dot.low !== null && [t("Uncertainty", "不确定范围"), `${formatFigure(dot.low)} – ${formatFigure(dot.high)}`],
          [x.name, `${formatFigure(point.x)} ${x.unit}`],
          ["TTFT p50 / p99", `${formatFigure(point.ttft_p50_ms)} / ${formatFigure(point.ttft_p99_ms)} ms`],
          point.concurrency !== null && point.requests_per_s_asked === null
            ? [t("Concurrency", "并发数"), formatCount(point.concurrency)]
            : [t("Load", "负载"), toldLabel(point.load)],
          [t("Layout", "并行方式"), point.layout],
          point.sent !== null && [
            t("Completed", "已完成请求"),
            `${formatCount(point.completed)} / ${formatCount(point.sent)}`,
          ],
          power !== "not_reported" && [t("Power", "功率"), stateName(power)],
          [t("Date", "日期"), point.date],
        ]}
      />
      <Findings entries={point.reasons} tone="bad" />
      {pinned && (
        <Findings entries={point.warnings.map((warning) => findingName(warning.replace(/:.*/s, "")))} tone="caution" />
      )}
      {pinned && modelled && point.model && <p class="origin">{modelSentences(point.model).join(" ")}</p>}
      <p class="origin">
        {[trace.group.overlay?.branch, point.image ?? trace.series.name].filter(Boolean).join(" · ")}
      </p>
      {pinned && <PointLinks dot={dot} selection={selection} />}
    </div>
  );
}
