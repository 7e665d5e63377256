import { formatPercent, formatUsd, perUser, PointLink, RunLink } from "../planner/parts";
import { formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { Facts, type Fact } from "../ui/layout";
import { told } from "../ui/told";
import type { Modelled, ProfitRow } from "./profit";
import { measuredRange, modelledFacts, usdSpan } from "./words";

export const titles = {
  revenue: t("Revenue", "收入"),
  cost: t("Compute cost", "算力成本"),
  fee: t("Licence fee", "许可费"),
  profit: t("Profit", "利润"),
  margin: t("Margin", "利润率"),
  breakEvenUse: t("Break-even utilisation", "盈亏平衡利用率"),
  breakEvenPrice: t("Break-even price", "盈亏平衡价格"),
  band: t("Power model's range", "功率模型区间"),
};

function breakEvenText({ break_even_utilization_pct: percent }: ProfitRow): string {
  return formatPercent(percent) + (percent !== null && percent > 100 ? t(" (out of reach)", "（无法达到）") : "");
}

function rangeFacts({ band, neighbours }: ProfitRow): Fact[] {
  return [
    band !== null && [titles.band, usdSpan(band.low_profit_usd, band.high_profit_usd)],
    ...neighbours.map(({ interactivity_tokens_per_s: speed, profit_usd: profit }): Fact => [
      t(`Profit at ${formatFigure(speed)}/s`, `${formatFigure(speed)}/s 时的利润`),
      formatUsd(profit),
    ]),
  ];
}

function Origin({ row }: { row: ProfitRow }) {
  const ids = row.reading ? [...new Set([row.reading.lower_point_id, row.reading.upper_point_id])] : [];
  return (
    <p class="origin">
      {ids.map((id) => (
        <>
          <PointLink id={id} /> ·{" "}
        </>
      ))}
      {t("Run", "运行")} <RunLink of={row} /> · {row.date}
    </p>
  );
}

/** A card must fit within its chart. */
function withShortHash(modelled: Modelled): Modelled {
  return { ...modelled, system_power_profile: modelled.system_power_profile.replace(/(:\w{12})\w+$/, "$1…") };
}

export function ProfitCard({ row, name, pinned }: { row: ProfitRow; name: string; pinned: boolean }) {
  return (
    <div class="card">
      <h3>{name}</h3>
      <Facts
        facts={[
          [titles.revenue, formatUsd(row.revenue_usd)],
          [titles.cost, formatUsd(row.cost_usd)],
          [titles.fee, formatUsd(row.fee_usd)],
          [titles.profit, `${formatUsd(row.profit_usd)} (${formatPercent(row.margin_pct)})`],
          ...rangeFacts(row).slice(0, row.band ? 1 : undefined),
          [titles.breakEvenUse, breakEvenText(row)],
          ...(row.modelled ? modelledFacts(withShortHash(row.modelled)) : []),
        ]}
      />
      {pinned && <Origin row={row} />}
    </div>
  );
}

export function ProfitDetails({ row }: { row: ProfitRow }) {
  const [input, cached, output] = [
    row.break_even_input_usd_per_million,
    row.break_even_cached_usd_per_million,
    row.break_even_output_usd_per_million,
  ].map(formatUsd) as [string, string, string];
  return (
    <div class="profit-details">
      <Facts
        facts={[
          [t("Total tokens/s per GPU", "每 GPU 总 token/s"), formatFigure(row.reading?.total_tokens_per_s_per_gpu)],
          [t("Price of its token mix, $/M", "综合单价（美元/百万）"), formatUsd(row.price_usd_per_million)],
          [t("$ per GPU-hour", "每 GPU 小时价格"), formatUsd(row.usd_per_gpu_hour)],
          [
            t("Break-even prices, $/M", "盈亏平衡价格（美元/百万）"),
            t(`${input} input, ${cached} cached, ${output} output`, `输入 ${input}，缓存 ${cached}，输出 ${output}`),
          ],
          [titles.breakEvenUse, breakEvenText(row)],
          [t("Measured range", "实测范围"), measuredRange(row)],
          ...rangeFacts(row),
          row.kw !== null && [t("kW per GPU", "每 GPU 千瓦"), formatFigure(row.kw)],
          ...(row.modelled ? modelledFacts(row.modelled) : []),
        ]}
      />
      <ul class="findings">
        {row.notes.map((note) => (
          <li>{told(note)}</li>
        ))}
      </ul>
      <Origin row={row} />
    </div>
  );
}

export function Formula() {
  return (
    <details class="fold formula">
      <summary>{t("How it is worked out", "计算公式")}</summary>
      <Facts
        facts={[
          [
            t("Price", "单价"),
            t(
              "input share × ((1 − hit rate) × input + hit rate × cached) + (1 − input share) × output",
              "输入占比 × ((1 − 命中率) × 输入价 + 命中率 × 缓存价) + (1 − 输入占比) × 输出价",
            ),
          ],
          [
            t("GPU-hours", "GPU 小时数"),
            t(
              "1 per chip-hour; 1,000,000 ÷ kW per GPU × 8,760 per GW-year",
              "每芯片小时为 1；每吉瓦年为 1,000,000 ÷ 每 GPU 千瓦 × 8,760",
            ),
          ],
          [
            titles.revenue,
            t(
              "tokens/s per GPU × 3,600 ÷ 1,000,000 × price × GPU-hours × utilisation",
              "每 GPU token/s × 3,600 ÷ 1,000,000 × 单价 × GPU 小时数 × 利用率",
            ),
          ],
          [
            titles.cost,
            t("$ per GPU-hour × GPU-hours, electricity included", "每 GPU 小时价格 × GPU 小时数，已含电费"),
          ],
          [titles.profit, t("revenue − compute cost − revenue × licence fee", "收入 − 算力成本 − 收入 × 许可费率")],
          [
            t("Break-even", "盈亏平衡"),
            t("the utilisation, or the price, at which the profit is 0", "利润为 0 时的利用率或单价"),
          ],
          [
            t("Range", "区间"),
            t(
              `Throughput is interpolated between two measured points, and the range is the profit at each one's own ${perUser}. ` +
                "The power model's range has its constants at either end. Neither holds noise between runs.",
              "吞吐量在两个实测点之间插值，区间为这两点在各自交互性下的利润。功率模型区间取其常数的上下限。两者均不含多次运行间的波动。",
            ),
          ],
        ]}
      />
    </details>
  );
}
