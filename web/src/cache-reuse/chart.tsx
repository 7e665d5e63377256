import { useMemo } from "preact/hooks";
import { BarChart, type Bar, type BarPlot } from "../chart/bar-chart";
import { PointLink, RunLink } from "../planner/parts";
import { formatShare } from "../ui/format";
import { t } from "../ui/language";
import { Facts, type Fact } from "../ui/layout";
import { loadOf, tiers, unmeasured, type ReuseRow, type Tier } from "./reuse";

const percent = (share: number) => formatShare(share, 0);

function barOf(row: ReuseRow | undefined, tier: Tier): Bar {
  if (!row) return { value: null };
  const share = tier.share(row);
  const above = [row.overlay !== null && `✕ ${row.overlay}`, row.status === "unmeasured" && unmeasured];
  return {
    value: share,
    above: above.filter((line) => line !== false).join("\n"),
    ...(share !== null && { inside: percent(share) }),
    ...(row.overlay !== null && { pattern: "outlined" }),
  };
}

function ReuseCard({ row, pinned }: { row: ReuseRow; pinned: boolean }) {
  const shares = tiers.map(({ label, share }): Fact => share(row) !== null && [label, formatShare(share(row))]);
  return (
    <div class="card">
      <h3>{row.overlay === null ? row.series : `✕ ${row.series}`}</h3>
      <Facts
        facts={[
          [t("Concurrency", "并发数"), loadOf(row)],
          ...shares,
          [t("The trace allows", "理论命中率"), formatShare(row.theoretical_hit_rate)],
          [t("Layout", "并行方式"), row.layout_label],
          [t("Offload", "卸载"), row.offload],
        ]}
      />
      {pinned && (
        <p class="origin">
          <PointLink id={row.point_id} /> · <RunLink of={row} />
        </p>
      )}
    </div>
  );
}

/** Memoise both lists. */
export function ReuseChart({ rows, shown }: { rows: readonly ReuseRow[]; shown: readonly Tier[] }) {
  const { plot, rowAt } = useMemo(() => {
    const byLoad = [...rows].sort((a, b) =>
      a.concurrency === null || b.concurrency === null ? 0 : a.concurrency - b.concurrency,
    );
    const loads = [...new Set(byLoad.map(loadOf))];
    const slots = [...new Set(rows.map(({ slot }) => slot))].map((slot) => ({
      slot,
      filled: loads.map((load) => rows.find((row) => row.slot === slot && loadOf(row) === load)),
    }));
    const parts = slots.flatMap(({ slot, filled }) =>
      shown.map((tier) => ({ id: `${tier.id} ${slot}`, slot, filled, tier })),
    );
    const made: BarPlot = {
      categories: loads,
      series: parts.map(({ id, slot, filled, tier }) => ({
        id,
        stack: slot,
        color: tier.color,
        bars: filled.map((row) => barOf(row, tier)),
      })),
      xTitle: t("Concurrency, requests at once", "并发数（同时进行的请求）"),
      yTitle: t("% of prompt tokens", "占提示 token 的百分比"),
      tick: percent,
      most: 1,
      leastCategoryPx: 24 + 48 * slots.length,
    };
    return { plot: made, rowAt: new Map(parts.map(({ id, filled }) => [id, filled])) };
  }, [rows, shown]);
  return (
    <BarChart
      plot={plot}
      label={t("Sources of prompt tokens at each concurrency", "各并发数下提示 token 的来源")}
      card={({ series, index }, pinned) => {
        const row = rowAt.get(series)?.[index];
        return row && <ReuseCard row={row} pinned={pinned} />;
      }}
    />
  );
}
