import { useMemo } from "preact/hooks";
import { BarChart, type Bar, type BarPlot } from "../chart/bar-chart";
import { ChartPanel } from "../chart/chart-panel";
import { Legend, useVisibility, type LegendEntry } from "../chart/legend";
import { colorAt, cross, shapeAt } from "../chart/look";
import type { PricedSubject } from "../planner/frame";
import {
  formatPercent,
  formatUsd,
  overlayName,
  perMillion,
  perUser,
  PointLink,
  RunLink,
  statisticName,
  studyText,
  usdTick,
} from "../planner/parts";
import { tariffText } from "../planner/tariff";
import { overlayColor } from "../study/overlay-color";
import type { StudyRun } from "../study/use-study";
import { formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { Facts, Panel } from "../ui/layout";
import { Empty } from "../ui/notices";
import { csvRows, DataTable } from "../ui/table";
import { winnerColumns, type WinnerRow } from "./columns";
import { capText, tokenNames, type Cap, type Limits, type LimitsPlan, type Winner } from "./limits";

interface Entrant extends LegendEntry {
  under: (cap: Cap) => Winner | undefined;
}

const vendorsByColor = ["nvidia", "amd", "google"];

function entrantsOf(caps: readonly Cap[], overlays: readonly StudyRun[]): Entrant[] {
  const vendors = [...new Set(caps.flatMap(({ winners }) => winners.map(({ entrant }) => entrant)))].sort();
  const colorOrder = [...new Set([...vendorsByColor, ...vendors.map((name) => name.toLowerCase())])];
  return [
    ...vendors.map((name) => ({
      id: name,
      label: name,
      color: colorAt(colorOrder.indexOf(name.toLowerCase())),
      shape: shapeAt(colorOrder.indexOf(name.toLowerCase())),
      under: (cap: Cap) => cap.winners.find(({ entrant }) => entrant === name),
    })),
    ...overlays.map((run, place) => ({
      id: `run:${run.id}`,
      label: overlayName(run),
      color: overlayColor(place),
      shape: cross,
      under: (cap: Cap) => cap.overlays.find(({ run_id: id }) => id === run.id),
    })),
  ];
}

function whyEmpty({ reason, floor_tokens_per_s: floor, caps }: Limits): string {
  if (reason === "no-ttft")
    return t("No TTFT was reported for this workload, or only its mean.", "此工作负载没有报告 TTFT，或只报告了均值。");
  if (reason === "no-cost") {
    return t(
      "No point has both a price for its hardware and a throughput per GPU.",
      "没有同时具备硬件价格和每 GPU 吞吐量的数据点。",
    );
  }
  if (reason === "nothing-meets-floor")
    return t(`Nothing meets the floor of ${floor} ${perUser}.`, `没有结果达到 ${floor} ${perUser} 的下限。`);
  const largest = capText(Math.max(...caps.map(({ cap_s: seconds }) => seconds)));
  return t(`Nothing fits the largest cap, ${largest}.`, `没有结果满足最大的上限 ${largest}。`);
}

function capLabel({ cap_s: seconds, gap_pct: gap, winners: [best] }: Cap): string {
  if (gap === null || !best) return `≤ ${capText(seconds)}`;
  return `≤ ${capText(seconds)}\n${best.entrant}\n${t(`${formatPercent(gap)} less`, `低 ${formatPercent(gap)}`)}`;
}

function barOf(winner: Winner | undefined): Bar {
  if (!winner) return { value: null };
  return {
    value: winner.usd_per_million_tokens,
    above: formatUsd(winner.usd_per_million_tokens),
    inside: (winner.unofficial ? "✕ " : "") + (winner.hardware?.toUpperCase() ?? ""),
    ...(winner.unofficial && { pattern: "outlined" }),
  };
}

function WinnerCard({ winner, pinned }: { winner: Winner; pinned: boolean }) {
  return (
    <div class="card">
      <h3>{winner.series}</h3>
      <Facts
        facts={[
          [perMillion, formatUsd(winner.usd_per_million_tokens)],
          ["TTFT", `${formatFigure(winner.ttft_s)} s`],
          [t("Interactivity", "交互性"), `${formatFigure(winner.interactivity_tokens_per_s)} ${perUser}`],
          [t("Concurrency", "并发数"), winner.concurrency],
          [t("Layout", "并行方式"), winner.layout_label],
          [t("Date", "日期"), winner.date],
        ]}
      />
      {pinned && (
        <p class="origin">
          <PointLink id={winner.point_id} /> · <RunLink of={winner} />
        </p>
      )}
    </div>
  );
}

export function Winners({ subject: { study, overlays }, plan }: { subject: PricedSubject; plan: LimitsPlan }) {
  const [found] = plan.studies;
  const caps = found?.caps ?? [];
  const entrants = entrantsOf(caps, overlays);
  const visibility = useVisibility(
    "f_hide",
    entrants.map(({ id }) => id),
  );
  const shown = entrants.filter(({ id }) => visibility.shows(id));
  const plot = useMemo(
    (): BarPlot => ({
      categories: caps.map(capLabel),
      series: shown.map(({ id, color, shape, under }) => ({
        id,
        color,
        bars: caps.map((cap) => ({ ...barOf(under(cap)), shape })),
      })),
      xTitle: t(
        "Cap on TTFT, and how far the best vendor undercuts the second",
        "TTFT 上限，以及最优厂商比第二名低多少",
      ),
      yTitle: `${perMillion} · ${tokenNames[plan.inputs.tokens]}`,
      tick: usdTick,
      leastCategoryPx: Math.max(72, 60 * shown.length),
    }),
    [plan, shown.map(({ id }) => id).join("\n")],
  );
  if (!found) return <Empty>{t("This workload has only unofficial runs.", "此工作负载只有非正式运行。")}</Empty>;

  const rowsOf = (chosen: Entrant[]) =>
    caps.flatMap((cap) =>
      chosen
        .flatMap(({ label, under }): WinnerRow[] =>
          [under(cap) ?? []].flat().map((winner) => ({ ...winner, cap, label })),
        )
        .sort((a, b) => a.usd_per_million_tokens - b.usd_per_million_tokens),
    );
  const rows = rowsOf(shown);
  const anyWinner = rowsOf(entrants).length > 0;
  const { floor_tokens_per_s: floor, official_rows: count } = found;
  const [statistic, tokens] = [statisticName(found.statistic), tokenNames[plan.inputs.tokens]];
  const caption = [
    studyText(study),
    t(
      `The cheapest of ${count} official measured points with at least ${floor} ${perUser} and a TTFT within the cap ` +
        `(both ${statistic}). Nothing is interpolated. ${tokens} bear the whole cost.`,
      `在 ${count} 个正式实测点中，选出交互性不低于 ${floor} ${perUser} 且 TTFT 不超过上限（均为${statistic}）的最便宜者。` +
        `不做插值。全部成本计入${tokens}。`,
    ),
    tariffText(plan.inputs),
  ].join(" ");
  return (
    <>
      <ChartPanel
        title={t("Cost under each cap", "各上限下的成本")}
        caption={caption}
        csv={() => csvRows(winnerColumns, rows)}
        json={() => plan}
        picture={anyWinner}
      >
        {anyWinner ? (
          <>
            <Legend entries={entrants} visibility={visibility} />
            <BarChart
              plot={plot}
              label={t("Each vendor's lowest cost under each cap", "各厂商在各上限下的最低成本")}
              card={({ series, index }, pinned) => {
                const cap = caps[index];
                const winner = cap && shown.find(({ id }) => id === series)?.under(cap);
                return winner && <WinnerCard winner={winner} pinned={pinned} />;
              }}
            />
          </>
        ) : (
          <Empty>{whyEmpty(found)}</Empty>
        )}
      </ChartPanel>
      {rows.length > 0 && (
        <Panel title={t("Winners", "胜出者")}>
          <DataTable
            label={t("Winners", "胜出者")}
            columns={winnerColumns}
            rows={rows}
            rowKey={(row) => `${row.cap.cap_s} ${row.point_id}`}
          />
        </Panel>
      )}
    </>
  );
}
