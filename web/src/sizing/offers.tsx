import { ChartPanel } from "../chart/chart-panel";
import { exported } from "../data/ask";
import type { Figure } from "../data/figure";
import { formatPercent, plainColumn, PointLink, studyText } from "../planner/parts";
import { tariffText } from "../planner/tariff";
import type { Study } from "../study/use-study";
import { Command } from "../ui/command";
import { Badge, Switch } from "../ui/controls";
import { dash, formatCount } from "../ui/format";
import { t } from "../ui/language";
import { csvRows, DataTable, type Column } from "../ui/table";
import { toldLabel } from "../ui/told";
import { useSwitch } from "../ui/use-query";
import type { Offer, SizeInputs, SizePlan, Sizing } from "./answers";
import { outcomeText, perMillionOf, unitNames } from "./words";

type FigureKey = { [Key in keyof Offer]-?: Offer[Key] extends Figure ? Key : never }[keyof Offer];

function columnsOf(inputs: SizeInputs, statistic: string): Column<Offer>[] {
  const figure = (key: FigureKey, title: string, unit?: string, format?: (value: Figure) => string): Column<Offer> => ({
    key,
    title,
    unit,
    value: (row) => row[key],
    show: format && ((row) => format(row[key])),
  });
  return [
    {
      key: "series",
      title: t("Configuration", "配置"),
      text: true,
      value: (row) => row.series,
      show: (row) => (
        <>
          {row.series}
          <small>
            {row.layout_label ?? dash} · {toldLabel(row.pressure_label)} · <PointLink id={row.point_id} />
          </small>
        </>
      ),
    },
    {
      key: "outcome",
      title: t("Outcome", "结果"),
      text: true,
      value: (row) => row.outcome,
      show: (row) => (row.outcome === "best" ? <Badge tone="best">{outcomeText(row)}</Badge> : outcomeText(row)),
    },
    ...(inputs.demand === null
      ? [
          figure("fleet_capacity", t("Delivers", "总产出"), unitNames[inputs.demand_unit], (rate) =>
            formatCount(rate === null ? null : Math.round(rate)),
          ),
        ]
      : []),
    figure("interactivity_tokens_per_s", t("Per user", "每用户"), t("tokens/s", "token/s")),
    figure("ttft_s", `TTFT ${statistic}`, t("s", "秒")),
    figure("replicas", t("Replicas", "副本"), undefined, formatCount),
    figure("gpus", t("GPUs", "GPU"), undefined, formatCount),
    figure("racks", t("Racks", "机架"), undefined, formatCount),
    figure("provisioned_kw", t("Provisioned", "预留功率"), "kW"),
    figure("usd_per_hour", t("Cost", "成本"), t("$/hour", "美元/小时")),
    figure("usd_per_million_tokens", t("Cost", "成本"), perMillionOf[inputs.tokens]),
    ...(inputs.demand === null ? [] : [figure("headroom_pct", t("Headroom", "余量"), undefined, formatPercent)]),
    ...(["point_id", "layout_label", "pressure_label", "repeats", "hosts", "modelled_kw", "run_id"] as const).map(
      (key) => plainColumn<Offer>(key),
    ),
  ];
}

const offersAtFirst = 8;

export const useAllSetups = () => useSwitch("s_all");

export function OffersPanel({ study, plan, sizing }: { study: Study; plan: SizePlan; sizing: Sizing }) {
  const [all, setAll] = useAllSetups();
  const { inputs } = plan;
  const offers = sizing.best ? [sizing.best, ...sizing.others] : sizing.others;
  const rows = all ? offers : offers.slice(0, offersAtFirst);
  const every = exported ? t("Every series", "全部序列") : t("Every series and load", "全部序列与负载");
  const columns = columnsOf(inputs, offers[0]?.ttft_statistic ?? "");
  const demand = `${inputs.demand?.toLocaleString("en") ?? ""} ${unitNames[inputs.demand_unit]}`;
  const asked =
    inputs.demand === null
      ? t("The whole replicas that fit the budget. ", "功率预算内可容纳的完整副本。")
      : t(`For ${demand}. `, `需求为 ${demand}。`);
  const caption = t(
    `${studyText(study)} ${asked}${rows.length} of ${sizing.setups} measured setups, each by its worst repeat; nothing is interpolated. `,
    `${studyText(study)}${asked}列出 ${sizing.setups} 个实测配置中的 ${rows.length} 个，均取最差的一次重复，不做插值。`,
  );
  return (
    <ChartPanel
      title={t("Runners-up, and why the rest lost", "备选方案及其余配置落选的原因")}
      caption={caption + tariffText(inputs)}
      picture={false}
      csv={() => csvRows(columns, rows)}
      json={() => plan}
      tools={<Switch label={every} on={all} onChange={setAll} />}
    >
      <DataTable
        label={t("Configurations", "配置")}
        columns={columns}
        rows={rows}
        rowKey={(row) => row.point_id}
        rowClass={(row) => (row.serves ? undefined : "left-out")}
      />
      <Command title={t("The same on the command line", "等价的命令行")} argv={plan.command_argv} />
    </ChartPanel>
  );
}
