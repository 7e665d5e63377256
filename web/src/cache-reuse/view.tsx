import { useMemo } from "preact/hooks";
import { ChartPanel } from "../chart/chart-panel";
import { Key, Legend, useVisibility } from "../chart/legend";
import { cross } from "../chart/look";
import { exported } from "../data/ask";
import { useAnswer } from "../data/use-answer";
import { StudyFrame, type Subject } from "../planner/frame";
import { overlayName, studyText } from "../planner/parts";
import { Select } from "../ui/controls";
import { t } from "../ui/language";
import { Panel } from "../ui/layout";
import { ViewLink } from "../ui/link";
import { Answered, Empty } from "../ui/notices";
import { csvRows, DataTable } from "../ui/table";
import { useNumber, useQuery } from "../ui/use-query";
import { ReuseChart } from "./chart";
import { reuseColumns } from "./columns";
import { rowsOf, tiers, type ReusePlan, type ReuseSeries } from "./reuse";

const usePoint = () => useNumber("point", null, (id) => Number.isSafeInteger(id) && id >= 0)[0];
const holds = (series: ReuseSeries, point: number | null) => series.points.some(({ point_id: id }) => id === point);

/** The official series, and one overlay for each hardware that has none. */
function useConfiguration(all: readonly ReuseSeries[], overlays: readonly ReuseSeries[]) {
  const [query] = useQuery();
  const point = usePoint();
  const choices = all.filter(({ unofficial }) => !unofficial);
  for (const overlay of overlays) {
    if (choices.every(({ hardware }) => hardware !== overlay.hardware)) choices.push(overlay);
  }
  const linked = all.find((series) => holds(series, point));
  const ofPrecision = choices.filter(({ precision }) => precision === query.get("i_prec"));
  const near = [...ofPrecision, ...choices];
  const chosen =
    choices.find(({ series }) => series === query.get("c_cfg")) ??
    choices.find((series) => series === linked) ??
    near.find(({ hardware }) => hardware === linked?.hardware) ??
    (ofPrecision.length > 0 ? ofPrecision : choices).find(({ reason }) => reason === null) ??
    near[0];
  return { choices, chosen, lostPoint: point !== null && !linked };
}

function Reuse({ subject: { study, studies, overlays }, plan }: { subject: Subject; plan: ReusePlan }) {
  const [, setQuery] = useQuery();
  const all = plan.studies[0]?.series ?? [];
  const runOf = (series: ReuseSeries) => overlays.find(({ id }) => series.unofficial && id === series.run_id);
  const { choices, chosen, lostPoint } = useConfiguration(all, all.filter(runOf));
  const rows = useMemo(
    () =>
      all.flatMap((series) => {
        const run = runOf(series);
        if (run) return series.hardware === chosen?.hardware ? rowsOf(series, overlayName(run)) : [];
        return series === chosen ? rowsOf(series, null) : [];
      }),
    [plan, chosen, overlays.map(({ id }) => id).join("\n")],
  );
  const recorded = tiers.filter(({ share }) => rows.some((row) => share(row) !== null));
  const visibility = useVisibility(
    "c_hide",
    recorded.map(({ id }) => id),
  );
  const visible = recorded.filter(({ id }) => visibility.shows(id));
  const shown = useMemo(() => visible, [visible.map(({ id }) => id).join()]);
  if (!chosen) return <Empty>{t("This workload has only unofficial runs.", "此工作负载只有非正式运行。")}</Empty>;

  const columns = reuseColumns(rows);
  const caption = t(
    `${studyText(study)} ${chosen.series}. The host tier is the CPU-offload hit rate, or else the external one, never ` +
      "their sum, and at most what GPU memory leaves. Where a server does not tell the tiers apart, they are combined.",
    `${studyText(study)}${chosen.series}。主机层取 CPU 卸载命中率，否则取外部缓存命中率，两者不相加，且不超过 GPU 显存之外的部分。` +
      "服务器不区分各层时，合并显示。",
  );
  const agentic = study.agentic ? undefined : studies.find((each) => each.agentic);
  const names = [...new Set(rows.flatMap(({ overlay }) => overlay ?? []))];
  return (
    <>
      <ChartPanel
        title={t("Where prompt tokens came from", "提示 token 的来源")}
        caption={caption}
        csv={() => csvRows(columns, rows)}
        json={() => plan}
        picture={recorded.length > 0}
      >
        <div class="controls">
          <Select
            label={t("Configuration", "配置")}
            choices={choices.map(({ series, unofficial }) => ({
              value: series,
              label: (unofficial ? "✕ " : "") + series,
            }))}
            value={chosen.series}
            onChange={(series) => setQuery({ c_cfg: series, i_prec: null, point: null })}
          />
        </div>
        {lostPoint && (
          <p class="banner" role="note">
            {t(
              "The linked point is invalid or was replaced, and is not shown.",
              "链接的数据点无效或已被替换，未予显示。",
            )}
          </p>
        )}
        {recorded.length === 0 ? (
          <Empty>
            {study.agentic
              ? t("No cache tiers were recorded for this configuration.", "此配置没有记录缓存层级。")
              : t("No cache tiers were recorded for this workload.", "此工作负载没有记录缓存层级。")}{" "}
            {agentic && (
              <ViewLink view="cache-reuse" with={{ study: agentic.label }}>
                {t("See an agentic workload", "查看智能体工作负载")}
              </ViewLink>
            )}
          </Empty>
        ) : (
          <>
            <Legend entries={recorded} visibility={visibility}>
              {names.map((name) => (
                <Key label={t(`${name} (outlined)`, `${name}（空心）`)} color="--text" shape={cross} />
              ))}
            </Legend>
            <ReuseChart rows={rows} shown={shown} />
          </>
        )}
      </ChartPanel>
      {recorded.length > 0 && (
        <Panel title={t("Points", "数据点")}>
          <DataTable
            label={t("Cache reuse", "缓存复用")}
            columns={columns}
            rows={rows}
            rowKey={(row) => row.point_id}
          />
        </Panel>
      )}
    </>
  );
}

function StudyReuse({ subject }: { subject: Subject }) {
  const point = usePoint();
  const answer = useAnswer<ReusePlan>("/plan/cache-reuse", {
    study: subject.study.label,
    point: exported ? null : point,
  });
  return <Answered answer={answer}>{(plan) => <Reuse subject={subject} plan={plan} />}</Answered>;
}

export function CacheReuseView() {
  return (
    <StudyFrame
      title={t("Cache reuse", "缓存复用")}
      subtitle={t(
        "How much of each prompt the server had kept, as the load grows",
        "随着负载增加，提示中有多少来自缓存",
      )}
      suits={({ agentic }) => agentic}
      clears={["c_cfg", "c_hide", "i_prec"]}
    >
      {(subject) => <StudyReuse subject={subject} />}
    </StudyFrame>
  );
}
