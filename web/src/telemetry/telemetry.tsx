import { exported } from "../data/ask";
import { useAnswer } from "../data/use-answer";
import { Select } from "../ui/controls";
import { t } from "../ui/language";
import { Answered, Empty } from "../ui/notices";
import { setQuery, useChoice } from "../ui/use-query";
import type { Series, SeriesName } from "./answers";
import { SeriesChart } from "./chart";
import { StatisticsPanel } from "./statistics";
import { useSettings } from "./use-settings";

type Props = { pointId: number } | { runId: string };

function SeriesPanels({ series, pointId }: { series: Series; pointId: number | undefined }) {
  const settings = useSettings(series);
  const points = series.points.filter((point) => pointId === undefined || point.point_id === pointId);
  if (settings.chips.length === 0) return <Empty>{t("This log holds no reading.", "此日志没有任何读数。")}</Empty>;
  return (
    <>
      <SeriesChart series={series} points={points} pointId={pointId} settings={settings} />
      <StatisticsPanel series={series} settings={settings} />
    </>
  );
}

function SeriesPicker({ names, pointId }: { names: SeriesName[]; pointId: number | undefined }) {
  const choices = names.map(({ id, name }) => ({ value: String(id), label: name }));
  const first = choices[0]?.value ?? "";
  const [id] = useChoice(
    "t_series",
    choices.map(({ value }) => value),
    first,
  );
  const answer = useAnswer<Series>(`/telemetry/series/${id}`);
  // Another series' chips may have the same ids.
  const choose = (value: string) => setQuery({ t_series: value === first ? null : value, t_hide: null });
  return (
    <>
      <div class="controls sampled-controls">
        <Select label={t("Series", "序列")} choices={choices} value={id} onChange={choose} />
      </div>
      <Answered answer={answer}>
        {(series) => <SeriesPanels key={`${series.id} ${pointId ?? ""}`} series={series} pointId={pointId} />}
      </Answered>
    </>
  );
}

function NoTelemetry({ ofPoint }: { ofPoint: boolean }) {
  return (
    <Empty>
      {ofPoint
        ? t("No telemetry is stored with this point. ", "此数据点没有存储遥测数据。")
        : t("No telemetry is stored with this run. ", "此次运行没有存储遥测数据。")}
      {t(
        "It is recorded when power is measured, or ingested from a log beside the result.",
        "测量功率时会记录遥测数据，也可以从结果旁的日志导入。",
      )}
    </Empty>
  );
}

/** The stored samples of a point, or of a run's latest attempt. */
export function Telemetry(props: Props) {
  const [pointId, runId] = "pointId" in props ? [props.pointId] : [undefined, props.runId];
  // A static copy holds a list only where there is something to list.
  const holders = useAnswer<{ point_ids: number[]; run_ids: string[] }>(exported ? "/telemetry/holders" : null);
  const held =
    pointId === undefined ? holders.body?.run_ids.includes(runId) : holders.body?.point_ids.includes(pointId);
  const list = useAnswer<{ series: SeriesName[] }>(!exported || held === true ? "/telemetry" : null, {
    point: pointId,
    run: runId,
  });
  const none = <NoTelemetry ofPoint={pointId !== undefined} />;
  return (
    <div class="telemetry">
      <Answered answer={holders}>{() => held === false && none}</Answered>
      <Answered answer={list}>
        {({ series }) => (series.length === 0 ? none : <SeriesPicker names={series} pointId={pointId} />)}
      </Answered>
    </div>
  );
}
