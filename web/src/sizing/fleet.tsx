import { formatPercent, PointLink } from "../planner/parts";
import { caveats } from "../point/rerun";
import { definitionOf } from "../study/interactivity";
import { Command } from "../ui/command";
import { counted, formatCount, formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { Facts, Panel, Tile } from "../ui/layout";
import { Empty } from "../ui/notices";
import { told, toldLabel } from "../ui/told";
import type { NextPoint, Offer, SizeInputs, Sizing } from "./answers";
import { absences, assumptions, groundsText, limitText, outcomes, perMillionOf, unitNames } from "./words";

const joined = (parts: (string | null | false)[]) => parts.filter((part) => typeof part === "string").join(" · ");

/** What one user of the fleet would get. */
function UserTiles({ best, basis }: { best: Offer; basis: string }) {
  const why = (code: string | null) => code !== null && (absences[code] ?? code);
  return (
    <>
      <Tile
        label={t("Per user", "每用户")}
        value={formatFigure(best.interactivity_tokens_per_s)}
        unit={t("tokens/s", "token/s")}
        detail={joined([definitionOf(basis), why(best.interactivity_absent)])}
      />
      <Tile
        label={t(`First token (TTFT ${best.ttft_statistic})`, `首 token（TTFT ${best.ttft_statistic}）`)}
        value={formatFigure(best.ttft_s)}
        unit={t("s", "秒")}
        detail={
          <>
            {best.ttft_absent !== null && <span>{why(best.ttft_absent)} · </span>}
            {best.ttft_limited ? (
              t("Your limits hold", "满足你的限制")
            ) : (
              <span class="unlimited">
                {t("Not limited: set a TTFT limit above", "未设限制：请在上方设置 TTFT 上限")}
              </span>
            )}
          </>
        }
      />
    </>
  );
}

export function FleetTiles({ best, basis, inputs }: { best: Offer; basis: string; inputs: SizeInputs }) {
  const { hosts, racks, modelled_kw: modelled, budget_left_kw: left } = best;
  const [used, filled] = [formatCount(best.gpus_in_use), formatPercent(best.filled_headroom_pct)];
  return (
    <div class="tiles">
      {inputs.demand === null && (
        <Tile
          label={t("It delivers", "总产出")}
          value={formatCount(best.fleet_capacity === null ? null : Math.round(best.fleet_capacity))}
          detail={unitNames[inputs.demand_unit]}
        />
      )}
      <Tile
        label={t("Buy", "采购")}
        value={formatCount(best.gpus)}
        unit={`× ${best.hardware?.toUpperCase() ?? "GPU"}`}
        detail={joined([
          best.replicas !== null && t(counted(best.replicas, "replica"), `${formatCount(best.replicas)} 个副本`),
          hosts !== null && t(counted(hosts, "host"), `${formatCount(hosts)} 台主机`),
          racks !== null && t(counted(racks, "rack"), `${formatCount(racks)} 个机架`),
          best.gpus !== best.gpus_in_use && t(`${used} GPUs in use`, `使用 ${used} 个 GPU`),
        ])}
      />
      <UserTiles best={best} basis={basis} />
      <Tile
        label={t("Cost", "成本")}
        value={`${best.usd_per_hour === null ? "" : "$"}${formatFigure(best.usd_per_hour)}`}
        unit={t("an hour", "每小时")}
        detail={`${formatFigure(best.usd_per_million_tokens)} ${perMillionOf[inputs.tokens]}`}
      />
      <Tile
        label={t("Provisioned power", "预留功率")}
        value={formatFigure(best.provisioned_kw)}
        unit="kW"
        detail={joined([
          t("At the utility meter", "电表处"),
          modelled !== null && t(`${formatFigure(modelled)} kW modelled`, `建模 ${formatFigure(modelled)} kW`),
          left !== null && t(`${formatFigure(left)} kW of the budget left`, `预算剩余 ${formatFigure(left)} kW`),
        ])}
      />
      {inputs.demand !== null && (
        <Tile
          label={t("Headroom", "余量")}
          value={formatPercent(best.headroom_pct)}
          detail={
            best.spare_replicas === 0
              ? t("Capacity beyond the demand", "超出需求的容量")
              : t(`${filled} with its idle GPUs at work`, `启用闲置 GPU 后为 ${filled}`)
          }
        />
      )}
    </div>
  );
}

function BestFacts({ best, inputs }: { best: Offer; inputs: SizeInputs }) {
  const luckiest = formatFigure(best.best_capacity_per_replica);
  const repeats = t(
    `the worst of ${best.repeats} repeats; the best gave ${luckiest}`,
    `${best.repeats} 次重复中最差的一次；最好的为 ${luckiest}`,
  );
  return (
    <Facts
      facts={[
        [t("Series", "序列"), <strong>{best.series}</strong>],
        [t("Each replica", "每个副本"), joined([best.layout_label, toldLabel(best.pressure_label)])],
        [
          t("It serves", "单副本容量"),
          joined([
            `${formatFigure(best.capacity_per_replica)} ${unitNames[inputs.demand_unit]}`,
            best.repeats > 1 && repeats,
          ]),
        ],
        best.limits.length > 0 && [t("Holds", "满足"), best.limits.map((limit) => <div>{limitText(limit)}</div>)],
        [
          t("Fully busy", "满载时"),
          `${formatFigure(best.full_load_usd_per_million_tokens)} ${perMillionOf[inputs.tokens]}`,
        ],
        [
          t("Measured", "实测"),
          <>
            <PointLink id={best.point_id} /> {best.date}
          </>,
        ],
      ]}
    />
  );
}

export function BestPanel({ sizing, inputs }: { sizing: Sizing; inputs: SizeInputs }) {
  const { best } = sizing;
  const why = outcomes[sizing.reason ?? ""] ?? "";
  const title =
    inputs.demand === null
      ? t("The measured configuration that delivers the most", "产出最高的实测配置")
      : t("The cheapest measured configuration", "最便宜的实测配置");
  return (
    <Panel title={title}>
      {best === null ? (
        <Empty>
          {t(`Nothing measured can be recommended. The closest: ${why}.`, `没有可推荐的实测配置。最接近的：${why}。`)}
        </Empty>
      ) : (
        <>
          <BestFacts best={best} inputs={inputs} />
          <ul class="findings bad">
            {[...(best.warnings ?? []), ...best.notes].map((warning) => (
              <li>{told(warning.replace(/^\w+: /, ""))}</li>
            ))}
          </ul>
          <h3>{t("Our assumptions", "我们的假设")}</h3>
          <ul class="findings">
            {sizing.assumptions.map(({ code, text }) => (
              <li>{assumptions[code] ?? text}</li>
            ))}
          </ul>
        </>
      )}
    </Panel>
  );
}

const nextCaveats: Partial<Record<string, string>> = {
  ...caveats,
  imported: t(
    "Fill in URL and MODEL. Your own points are sized apart from imported ones.",
    "请填写 URL 和 MODEL。自己的数据点与导入的分开规划。",
  ),
};

function NextSteps({ next }: { next: NextPoint }) {
  const { from, commands, guessed_gpus: gpus, might_save_pct: saving } = next;
  const saves = saving === null ? "" : t(` and save ${formatPercent(saving)}`, `，节省 ${formatPercent(saving)}`);
  return (
    <>
      <p>
        <strong>{joined([from.series, from.layout_label, toldLabel(next.pressure_label)])}</strong>
      </p>
      <p>
        {groundsText(next)}{" "}
        {gpus !== null &&
          t(
            `As a guess, it would need ${counted(gpus, "GPU")}${saves}.`,
            `据推测需要 ${formatCount(gpus)} 个 GPU${saves}。`,
          )}{" "}
        <PointLink id={from.point_id} />
      </p>
      {commands?.run_argv && <Command title={t("Servers included", "含启动服务器")} argv={commands.run_argv} />}
      {commands && <Command title={t("Against a running server", "服务器需已在运行")} argv={commands.load_argv} />}
      <ul class="findings">
        {commands?.caveats.map((code) => (
          <li>{nextCaveats[code]}</li>
        ))}
        {commands === null && <li>{t("Its source does not say how it was run.", "其来源未说明运行方式。")}</li>}
      </ul>
    </>
  );
}

export function NextPanel({ next }: { next: NextPoint | null }) {
  return (
    <Panel title={t("Worth measuring next", "下一个值得测量的点")}>
      {next ? (
        <NextSteps next={next} />
      ) : (
        <Empty>{t("No other load looks likely to change the answer.", "其他负载看起来都不会改变结论。")}</Empty>
      )}
    </Panel>
  );
}
