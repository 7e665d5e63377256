import { useMemo } from "preact/hooks";
import { BarChart } from "../chart/bar-chart";
import { ChartPanel } from "../chart/chart-panel";
import { Key, Legend, useVisibility } from "../chart/legend";
import { XyChart } from "../chart/xy-chart";
import type { Platform, Result } from "../ci/answers";
import { wholeHistory } from "../ci/by-model";
import { known } from "../ci/lists";
import { hardwareName, modelName } from "../ci/names";
import { ResultCard } from "../ci/result-details";
import { interactivityText } from "../study/interactivity";
import { t } from "../ui/language";
import { Empty } from "../ui/notices";
import { csvRows } from "../ui/table";
import { resultColumns } from "./columns";
import { metrics, type Metric } from "./metrics";
import { barsOf, frontierLook, scatterOf, variantsOf } from "./plots";

interface Props {
  id: string;
  platform: Platform;
  /** Valid, of one model and one definition of interactivity, and all with or all without a GPU count. */
  rows: [Result, ...Result[]];
  metric: Metric;
}

const onlyBest = t(
  "Only the best of each load is drawn; filter, or click the legend, for the rest.",
  "每个负载仅绘制最佳结果；筛选或点击图例可查看其余结果。",
);

export function ModelCharts({ id, platform, rows, metric: chosen }: Props) {
  const [{ model, interactivity_basis: basis, gpus }] = rows;
  const perGpu = gpus !== null;
  const metric = (perGpu ? undefined : metrics.find(({ key }) => `${key}_per_gpu` === chosen.key)) ?? chosen;
  const variants = useMemo(() => variantsOf(rows), [rows]);
  const visibility = useVisibility(
    `hide ${id}`,
    variants.map((variant) => variant.id),
  );
  const shown = variants.filter((variant) => visibility.shows(variant.id));
  const which = JSON.stringify(shown.map((variant) => variant.id));
  const bars = useMemo(() => barsOf(shown, metric), [variants, which, metric]);
  const scatter = useMemo(() => scatterOf(shown, basis, perGpu), [variants, which]);

  const shared = {
    caption: known(
      [
        t(`Newest valid results on ${hardwareName(platform)}.`, `${hardwareName(platform)} 上最新的有效结果。`),
        interactivityText(basis),
        !perGpu && t("The GPU count is unknown, so rates are of the whole server.", "GPU 数量未知，速率按整个服务计。"),
      ],
      " ",
    ),
    csv: () =>
      csvRows(
        resultColumns(rows),
        shown.flatMap((variant) => variant.rows),
      ),
    json: () => wholeHistory(platform, rows),
  };
  const card = (row: Result | undefined, pinned: boolean) => row && <ResultCard row={row} pinned={pinned} />;
  const barsTitle = `${modelName(model)}: ${metric.name ?? metric.title}`;
  const scatterTitle = `${modelName(model)}: ${t("trade-off", "权衡")}`;
  const hasBars = bars.slots.length > 0;
  const hasMarks = scatter.series.some(({ points }) => points.some(([, y]) => y !== null));
  return (
    <div class="halves ci-pair">
      <ChartPanel
        title={barsTitle}
        picture={hasBars}
        {...shared}
        caption={known([bars.onlyBest && onlyBest, shared.caption], " ")}
      >
        <Legend entries={variants} visibility={visibility} />
        {hasBars ? (
          <BarChart
            plot={bars.plot}
            label={barsTitle}
            card={({ series, index }, pinned) => card(bars.slots[index]?.[Number(series)], pinned)}
          />
        ) : (
          <Empty>{t("These results do not report this figure.", "这些结果未报告此指标。")}</Empty>
        )}
      </ChartPanel>
      <ChartPanel title={scatterTitle} picture={hasMarks} {...shared}>
        <Legend entries={variants} visibility={visibility}>
          {rows.some(({ agentic }) => agentic) && <Key label={t("Frontier", "前沿")} {...frontierLook} />}
        </Legend>
        {hasMarks ? (
          <XyChart
            plot={scatter}
            label={scatterTitle}
            card={({ series, index }, pinned) => card(shown.find((it) => it.id === series)?.rows[index], pinned)}
          />
        ) : (
          <Empty>{t("These results lack interactivity or throughput.", "这些结果缺少交互性或吞吐量。")}</Empty>
        )}
      </ChartPanel>
    </div>
  );
}
