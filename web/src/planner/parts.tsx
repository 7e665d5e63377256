import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Figure } from "../data/figure";
import type { Study, StudyRun } from "../study/use-study";
import { dash, formatFixed } from "../ui/format";
import { t } from "../ui/language";
import { OutsideLink, ViewLink } from "../ui/link";
import type { Column } from "../ui/table";
import { toldLabel } from "../ui/told";

export const perUser = t("tokens/s per user", "token/s/用户");
export const perMillion = t("$ per million tokens", "美元/百万 token");

const dollars = { style: "currency", currency: "USD" } as const;
const threeDigits = { minimumSignificantDigits: 3, maximumSignificantDigits: 3 };
const cents = new Intl.NumberFormat("en", dollars);
const rounded = new Intl.NumberFormat("en", { ...dollars, ...threeDigits, notation: "compact" });
const tick = new Intl.NumberFormat("en", { ...dollars, notation: "compact", maximumSignificantDigits: 4 });

/** "$0.0312", "$1.50", "-$4.20B" */
export function formatUsd(usd: Figure | undefined): string {
  if (typeof usd !== "number") return dash;
  return (usd === 0 ? cents : rounded).format(usd);
}

export const usdTick = (usd: number) => tick.format(usd);

export function formatPercent(percent: Figure | undefined): string {
  return typeof percent === "number" ? `${formatFixed(percent, Math.abs(percent) < 100 ? 1 : 0)}%` : dash;
}

export const statisticName = (statistic: string) => (statistic === "median" ? t("median", "中位数") : statistic);

/** The start of a caption, which a picture or a CSV must be understood by. */
export function studyText(study: Study): string {
  return (study.simulated ? t("Simulated. ", "模拟数据。") : "") + toldLabel(study.label) + t(".", "。");
}

export const overlayName = ({ branch, label }: StudyRun) => branch ?? t(`run ${label}`, `运行 ${label}`);

export function PointLink({ id }: { id: number }) {
  return (
    <ViewLink view="point" with={{ point: String(id) }}>
      {t(`Point ${id}`, `数据点 ${id}`)}
    </ViewLink>
  );
}

interface OfRun {
  run_id: string | null;
  run_url: string | null;
}

/** A run's alias, asked for once by the frame and not by each link. */
export const RunName = createContext((_id: string, usual: string) => usual);

export function RunLink({ of: { run_id: id, run_url: url } }: { of: OfRun }) {
  const runName = useContext(RunName);
  if (id === null) return <>{dash}</>;
  const label = runName(id, /^[0-9a-f]{32,}$/.test(id) ? id.slice(0, 12) : id);
  return /^https?:\/\//i.test(url ?? "") ? (
    <OutsideLink url={url}>{label}</OutsideLink>
  ) : (
    <ViewLink view="runs" with={{ run: id }}>
      {label}
    </ViewLink>
  );
}

/** The columns that say where a row's point came from. */
export function originColumns<Row extends OfRun & { point_id: number }>(): Column<Row>[] {
  return [
    {
      key: "point_id",
      title: t("Point", "数据点"),
      text: true,
      value: (row) => row.point_id,
      show: (row) => <PointLink id={row.point_id} />,
    },
    {
      key: "run_id",
      title: t("Run", "运行"),
      text: true,
      value: (row) => row.run_id,
      show: (row) => <RunLink of={row} />,
    },
    { key: "run_url", title: "", csvOnly: true, value: (row) => row.run_url },
  ];
}

/** A CSV column that is named for its key in the API. */
export function plainColumn<Row>(key: keyof Row & string): Column<Row> {
  return { key, title: "", csvOnly: true, value: (row) => row[key] as string | number | boolean | null };
}
