import { originColumns, plainColumn } from "../planner/parts";
import { formatShare } from "../ui/format";
import { t } from "../ui/language";
import type { Column } from "../ui/table";
import { loadOf, tiers, unmeasured, type ReuseRow } from "./reuse";

export function reuseColumns(rows: readonly ReuseRow[]): Column<ReuseRow>[] {
  const shares = tiers.map(({ id, label, share }): Column<ReuseRow> => ({
    key: `${id}_share`,
    title: label,
    csvOnly: rows.every((row) => share(row) === null),
    value: share,
    show: (row) => (id === "recomputed" && row.status === "unmeasured" ? unmeasured : formatShare(share(row))),
  }));
  return [
    {
      key: "series",
      title: t("Series", "系列"),
      text: true,
      value: (row) => row.series,
      show: (row) => (row.overlay === null ? row.series : `✕ ${row.series}`),
    },
    { key: "concurrency", title: t("Concurrency", "并发数"), value: (row) => row.concurrency, show: loadOf },
    ...shares,
    {
      key: "theoretical_hit_rate",
      title: t("The trace allows", "理论命中率"),
      value: (row) => row.theoretical_hit_rate,
      show: (row) => formatShare(row.theoretical_hit_rate),
    },
    { key: "layout", title: t("Layout", "并行方式"), text: true, value: (row) => row.layout_label },
    { key: "offload", title: t("Offload", "卸载"), text: true, value: (row) => row.offload },
    ...(["status", "overlay", "date"] as const).map(plainColumn<ReuseRow>),
    ...originColumns<ReuseRow>(),
  ];
}
