import { useMemo } from "preact/hooks";
import { BarChart, type BarPlot } from "../chart/bar-chart";
import { ChartPanel } from "../chart/chart-panel";
import { Key, Legend, useVisibility } from "../chart/legend";
import { dashAt, lookAt } from "../chart/look";
import { XyChart } from "../chart/xy-chart";
import type { Plot } from "../chart/xy-option";
import type { RouterCell, RouterCells } from "../ci/answers";
import { spreadRule } from "../ci/change";
import { distinct, grouped, naturally } from "../ci/lists";
import { ask, targetOf } from "../data/ask";
import { t } from "../ui/language";
import { csvRows, DataTable } from "../ui/table";
import {
  cellCard,
  cellColumns,
  CellDetails,
  latencies,
  levelTag,
  routerCaption,
  seriesName,
  throughput,
} from "./cells";
import { RouterFrame } from "./frame";

const xTitle = t("Concurrency (requests in flight)", "并发数（在途请求）");
const routerRule = t(
  "Against the previous result, throughput down by 5% warns and by 10% is critical.",
  "与上一次结果相比，吞吐量下降 5% 为警告，10% 为严重。",
);

async function wholeHistory(cells: RouterCell[]): Promise<RouterCells> {
  const targets = distinct(cells.map(({ topology }) => targetOf("/ci/router", { history: topology })));
  const parts = await Promise.all(targets.map((target) => ask<RouterCells>(target)));
  return { cells: parts.flatMap((part) => part.cells) };
}

function Cells({ cells }: { cells: RouterCell[] }) {
  const all = grouped(cells, (cell) => seriesName(cell, cells)).map(([id, own], place) => ({
    ...lookAt(place),
    dash: undefined,
    id,
    label: id,
    own,
  }));
  const visibility = useVisibility(
    "hide",
    all.map(({ id }) => id),
  );
  const shown = all.filter(({ id }) => visibility.shows(id));
  const visible = shown.flatMap(({ own }) => own);
  const levels = distinct(visible.map(levelTag)).sort(naturally);
  const cellAt = (id: string, level: number) =>
    shown.find((series) => series.id === id)?.own.find((cell) => levelTag(cell) === levels[level]);

  const [bars, lines] = useMemo(
    (): [BarPlot, Plot] => [
      {
        categories: levels,
        series: shown.map(({ id, color, shape }) => ({
          id,
          color,
          bars: levels.map((_, level) => ({ value: cellAt(id, level)?.requests_per_s ?? null, shape })),
        })),
        dense: true,
        xTitle,
        yTitle: `${throughput.title} (${throughput.unit})`,
      },
      {
        series: shown.flatMap(({ id, color, shape }) =>
          latencies.map(({ value }, kind) => ({
            id: `${kind}${id}`,
            color,
            shape,
            dash: dashAt(kind),
            points: levels.map((_, level) => {
              const cell = cellAt(id, level);
              return [level, cell ? value(cell) : null] as const;
            }),
          })),
        ),
        x: { title: xTitle, range: [-0.5, levels.length - 0.5], step: 1, tick: (x) => levels[x] ?? "" },
        y: { title: t("Latency (ms)", "延迟 (ms)") },
      },
    ],
    [cells, JSON.stringify(shown.map(({ id }) => id))],
  );

  const columns = cellColumns(cells);
  const json = () => wholeHistory(cells);
  const shared = { caption: routerCaption, csv: () => csvRows(columns, visible), json };
  const tableTitle = t("Newest results", "最新结果");
  return (
    <>
      <div class="halves ci-pair">
        <ChartPanel title={throughput.title} {...shared}>
          <Legend entries={all} visibility={visibility} />
          <BarChart plot={bars} label={bars.yTitle} card={({ series, index }) => cellCard(cellAt(series, index))} />
        </ChartPanel>
        <ChartPanel title={t("Latency", "延迟")} {...shared}>
          <Legend entries={all} visibility={visibility}>
            {[t("avg", "平均"), "p99", "p999"].map((label, kind) => (
              <Key label={label} color="--text-soft" dash={dashAt(kind)} />
            ))}
          </Legend>
          <XyChart
            plot={lines}
            label={lines.y.title}
            card={({ series, index }) => cellCard(cellAt(series.slice(1), index))}
          />
        </ChartPanel>
      </div>
      <ChartPanel
        title={tableTitle}
        caption={`${routerRule} ${spreadRule}`}
        picture={false}
        csv={() => csvRows(columns, cells)}
        json={json}
      >
        <DataTable
          label={tableTitle}
          columns={columns}
          rows={cells}
          rowKey={(cell) => cell.name}
          details={(cell) => <CellDetails cell={cell} />}
        />
      </ChartPanel>
    </>
  );
}

export function RouterView() {
  return (
    <RouterFrame
      title={t("Router performance", "路由器性能")}
      subtitle={t("What the prefill/decode router can carry, and what it adds", "预填充/解码路由器的承载能力与延迟")}
    >
      {(cells) => <Cells cells={cells} />}
    </RouterFrame>
  );
}
