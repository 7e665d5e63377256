import { exported } from "../data/ask";
import { Switch } from "../ui/controls";
import { counted } from "../ui/format";
import { t } from "../ui/language";
import { Facts } from "../ui/layout";
import { DataTable } from "../ui/table";
import { told } from "../ui/told";
import { setQuery } from "../ui/use-query";
import { columnsOf } from "./columns";
import { PointLinks } from "./point-card";
import type { Selection } from "./selection";
import { Findings } from "./standing";
import type { Dot, Trace } from "./traces";

function Details({ dot, selection }: { dot: Dot; selection: Selection }) {
  const { point } = dot;
  const lines = (entries: Record<string, string> | undefined, between: string, say = (text: string) => text) =>
    Object.entries(entries ?? {})
      .map(([name, text]) => (name + between + say(text)).trim())
      .join("\n");
  const [settings, absent] = [lines(point.settings, " "), lines(point.absent, ": ", told)];
  return (
    <>
      <Findings entries={point.reasons} tone="bad" />
      <Findings entries={point.warnings} tone="caution" />
      <Facts
        facts={[
          [t("Point", "数据点"), point.point_id],
          [t("Date", "日期"), point.date],
          point.superseded_by !== null && [t("Superseded by point", "取代它的数据点"), point.superseded_by],
          point.image !== null && [t("Image", "镜像"), point.image],
          settings !== "" && [t("Settings", "设置"), settings],
          absent !== "" && [t("Absent", "缺失项"), absent],
        ]}
      />
      <PointLinks dot={dot} selection={selection} />
    </>
  );
}

/** Every point of the visible curves, drawn or not. */
export function PointsTable({ selection, traces }: { selection: Selection; traces: Trace[] }) {
  const superseded = traces.reduce((sum, { series, sibling }) => sum + (sibling ? 0 : series.superseded_points), 0);
  return (
    <>
      {superseded > 0 && !exported && (
        <Switch
          label={t(`Show ${counted(superseded, "superseded point")}`, `显示 ${superseded} 个已被取代的点`)}
          on={selection.scope.superseded}
          onChange={(on) => setQuery({ superseded: on ? "shown" : null })}
        />
      )}
      <DataTable
        label={t("Points", "数据点")}
        columns={columnsOf(selection)}
        rows={traces.flatMap(({ dots }) => dots)}
        rowKey={({ point, trace }) =>
          // One point may stand in the curves of several dates.
          trace.sibling || selection.scope.comparedDates.length > 0 ? `${point.point_id} ${trace.id}` : point.point_id
        }
        rowClass={({ point }) => (point.valid && point.superseded_by === null ? undefined : "set-aside")}
        details={(dot) => <Details dot={dot} selection={selection} />}
      />
    </>
  );
}
