import { useAnswer } from "../data/use-answer";
import { Logs } from "../runs/logs";
import { Telemetry } from "../telemetry/telemetry";
import { Badge } from "../ui/controls";
import { formatTime } from "../ui/format";
import { t } from "../ui/language";
import { Heading } from "../ui/layout";
import { ViewLink } from "../ui/link";
import { Answered, Empty, SimulatedBanner } from "../ui/notices";
import { told } from "../ui/told";
import { useNumber } from "../ui/use-query";
import type { PointPage } from "./answer";
import { Compare, isPointId } from "./compare";
import "./point.css";
import { Requests } from "./requests";
import { Standing } from "./standing";
import { Summary } from "./summary";
import { useTabs } from "./tabs";
import { loadName, workloadName } from "./words";

function whyNoTelemetry({ telemetry_problem: problem }: PointPage): string {
  return problem === null
    ? t("No GPU telemetry is stored.", "未存储 GPU 遥测数据。")
    : t(`Its telemetry cannot be read: ${problem}.`, `无法读取遥测数据：${told(problem)}。`);
}

function Page({ page }: { page: PointPage }) {
  const { point } = page;
  const [tab, tabs] = useTabs([
    { name: "summary", label: t("Summary", "摘要") },
    {
      name: "requests",
      label: t("Requests", "请求"),
      lacking: !page.has_requests && t("No single requests are stored.", "未存储单个请求。"),
    },
    { name: "telemetry", label: t("Telemetry", "遥测"), lacking: page.series_count === 0 && whyNoTelemetry(page) },
    { name: "compare", label: t("Compare", "对比") },
    { name: "logs", label: t("Logs", "日志") },
  ]);
  const title = [point.model, point.case ?? [point.hardware, point.engine, point.precision].join(" ").trim()];
  const subtitle = [t(`Point ${point.point_id}`, `数据点 ${point.point_id}`), workloadName(point), loadName(point)];
  return (
    <>
      <Heading
        title={title.filter((part) => part !== null && part !== "").join(" · ") || t("Point", "数据点")}
        subtitle={[...subtitle, ...(point.started_at === null ? [] : [formatTime(point.started_at)])].join(" · ")}
      >
        {point.run?.unofficial === true && <Badge tone="caution">{t("Unofficial", "非正式")}</Badge>}
        <Standing {...point} valid={point.verdict.valid} />
      </Heading>
      {point.simulated && <SimulatedBanner />}
      {tabs}
      {tab === "summary" && <Summary page={page} />}
      {tab === "requests" && <Requests point={point} />}
      {tab === "telemetry" && <Telemetry pointId={point.point_id} />}
      {tab === "compare" && <Compare page={page} />}
      {tab === "logs" && <Logs logs={page.logs} leftAt={page.origin.log_path} />}
    </>
  );
}

export function PointView() {
  const [id] = useNumber("point", null, isPointId);
  const answer = useAnswer<PointPage>(id === null ? null : `/points/${id}`);
  return (
    <>
      {(id === null || answer.error) && <Heading title={t("Point", "数据点")} />}
      <Answered answer={answer}>{(page) => <Page key={page.point.point_id} page={page} />}</Answered>
      {(id === null || answer.error) && (
        <Empty>
          <ViewLink view="runs">{t("Choose a point from a run", "请从运行记录中选择数据点")}</ViewLink>
        </Empty>
      )}
    </>
  );
}
