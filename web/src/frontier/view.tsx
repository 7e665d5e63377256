import { useMemo } from "preact/hooks";
import { useVisibility } from "../chart/legend";
import { useAnswer } from "../data/use-answer";
import { overlayColor } from "../study/overlay-color";
import { StudyPicker } from "../study/study-picker";
import { useStudy, type Study, type StudyRun } from "../study/use-study";
import { Timeline } from "../timeline/timeline";
import { t } from "../ui/language";
import { Heading, Panel } from "../ui/layout";
import { ViewLink } from "../ui/link";
import { Answered, Empty, SimulatedBanner } from "../ui/notices";
import { toldLabel } from "../ui/told";
import { useQuery } from "../ui/use-query";
import type { Scatter } from "./answer";
import { Availability } from "./availability";
import { AxisControls } from "./axis-controls";
import { Filters } from "./filters";
import "./frontier.css";
import { Highlights } from "./highlights";
import { isPower } from "./metrics";
import { PointsTable } from "./points-table";
import { ScatterPanel } from "./scatter-panel";
import { select } from "./selection";
import { tracesOf } from "./traces";
import { requestOf, studyParameters, useScope, type Scope } from "./use-scope";

interface Props {
  study: Study;
  overlays: StudyRun[];
}

function Frontier({ scatter, study, overlays, scope }: Props & { scatter: Scatter; scope: Scope }) {
  const [query] = useQuery();
  const inputs = [scatter, study, query.toString()];
  const selection = useMemo(() => select(scatter, study, scope, overlays, query), inputs);
  const official = selection.groups.filter(({ overlay }) => !overlay);
  const visibility = useVisibility(
    "i_hide",
    official.map(({ id }) => id),
  );
  // The timeline has a legend of its own.
  const selected = selection.groups.filter(
    ({ overlay }) => selection.timeline || !overlay || !query.getAll("i_ohide").includes(overlay.id),
  );
  const traces = useMemo(() => {
    const shown = selected.filter(({ id }) => selection.timeline || visibility.shows(id));
    return tracesOf(selection, shown).filter(
      ({ variant }) => !variant || !query.getAll("i_poff").includes(variant.key),
    );
  }, [selection]);
  const validated = traces
    .flatMap(({ dots }) => dots)
    .filter(({ state, point }) => state === "validated" && point.valid && point.superseded_by === null);

  return (
    <>
      <Highlights selection={selection} traces={traces} />
      <section class="panel frontier-settings" aria-label={t("Chart settings", "图表设置")}>
        <AxisControls selection={selection} />
        <Filters selection={selection} />
      </section>
      {selection.timeline ? (
        <Timeline
          pointIds={[...new Set(validated.map(({ point }) => point.point_id))]}
          overlayColors={new Map(overlays.map(({ id }, place) => [id, overlayColor(place)]))}
        />
      ) : (
        <ScatterPanel selection={selection} traces={traces} visibility={visibility} />
      )}
      {isPower(selection.metric) && <Availability selection={selection} groups={selected} />}
      {(selection.timeline || query.get("i_view") !== "table") && (
        <Panel title={t("Points", "数据点")}>
          <PointsTable selection={selection} traces={traces} />
        </Panel>
      )}
    </>
  );
}

function StudyScatter({ study, overlays }: Props) {
  const scope = useScope(study);
  const answer = useAnswer<Scatter>("/frontier", requestOf(study, scope));
  return (
    <Answered answer={answer}>
      {(scatter) => <Frontier scatter={scatter} study={study} overlays={overlays} scope={scope} />}
    </Answered>
  );
}

export function FrontierView() {
  const { answer, studies, study, overlays } = useStudy();
  const subtitle = study && (
    <>
      {toldLabel(study.workload)}
      {study.agentic && (
        <>
          {" · "}
          <ViewLink view="cache-reuse" with={{ study: study.label }}>
            {t("Cache reuse", "缓存复用")}
          </ViewLink>
        </>
      )}
    </>
  );
  return (
    <Answered answer={answer}>
      {() => (
        <>
          <Heading title={study?.model ?? t("Frontier", "前沿曲线")} subtitle={subtitle}>
            {study && <StudyPicker studies={studies} study={study} clears={studyParameters} />}
          </Heading>
          {study?.simulated === true && <SimulatedBanner />}
          {study ? (
            <StudyScatter key={study.label} study={study} overlays={overlays} />
          ) : (
            <Empty>{t("The store has no benchmark points yet.", "存储中还没有基准测试数据点。")}</Empty>
          )}
        </>
      )}
    </Answered>
  );
}
