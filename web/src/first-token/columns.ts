import { formatPercent, formatUsd, originColumns, perMillion, perUser, plainColumn } from "../planner/parts";
import { t } from "../ui/language";
import type { Column } from "../ui/table";
import { capText, type Cap, type Winner } from "./limits";

export interface WinnerRow extends Winner {
  cap: Cap;
  /** The vendor, or the overlay's branch. */
  label: string;
}

const gapOf = ({ cap, point_id: id }: WinnerRow) => (cap.winners[0]?.point_id === id ? cap.gap_pct : null);

export const winnerColumns: Column<WinnerRow>[] = [
  {
    key: "cap_s",
    title: t("TTFT cap", "TTFT 上限"),
    value: (row) => row.cap.cap_s,
    show: (row) => capText(row.cap.cap_s),
  },
  { key: "entrant", title: t("Vendor or run", "厂商或运行"), text: true, value: (row) => row.label },
  {
    key: "usd_per_million_tokens",
    title: t("Cost", "成本"),
    unit: perMillion,
    value: (row) => row.usd_per_million_tokens,
    show: (row) => formatUsd(row.usd_per_million_tokens),
  },
  {
    key: "gap_pct",
    title: t("Cheaper by", "便宜"),
    unit: t("than the second", "相比第二名"),
    value: gapOf,
    show: (row) => formatPercent(gapOf(row)),
  },
  { key: "series", title: t("Series", "系列"), text: true, value: (row) => row.series },
  { key: "ttft_s", title: "TTFT", unit: "s", value: (row) => row.ttft_s },
  {
    key: "interactivity_tokens_per_s",
    title: t("Interactivity", "交互性"),
    unit: perUser,
    value: (row) => row.interactivity_tokens_per_s,
  },
  ...(["concurrency", "layout_label", "unofficial", "date"] as const).map(plainColumn<WinnerRow>),
  ...originColumns<WinnerRow>(),
];
