import { ChartPanel } from "../chart/chart-panel";
import { exported } from "../data/ask";
import { useAnswer } from "../data/use-answer";
import { PointLink } from "../planner/parts";
import { Command } from "../ui/command";
import { Badge } from "../ui/controls";
import { dash, formatCount, formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { Answered } from "../ui/notices";
import { csvRows, DataTable, type Column } from "../ui/table";
import type { RackCount, RackFit, RacksPlan, SizeControls } from "./answers";
import { useWord, WordField } from "./inputs";
import { basisNames, cautions, rackReasons, rackSizes } from "./words";

function Fit({ fit }: { fit: RackFit }) {
  if (fit.reason !== null) {
    return (
      <>
        {dash}
        <small>{rackReasons[fit.reason] ?? fit.reason}</small>
      </>
    );
  }
  const { racks, fewest_racks: fewest, point } = fit;
  const facts = [
    t(`${formatCount(fit.gpus)} GPUs`, `${formatCount(fit.gpus)} 个 GPU`),
    racks !== null && t(`${formatFigure(fit.kw_per_rack)} kW a rack`, `每机架 ${formatFigure(fit.kw_per_rack)} kW`),
    fit.pue !== null && `PUE ${fit.pue}`,
    fit.reserve !== null && t(`reserve ${fit.reserve}`, `备用系数 ${fit.reserve}`),
    fewest !== null && fewest !== racks && t(`as few as ${fewest}`, `最少 ${fewest} 个`),
  ];
  return (
    <>
      <strong>{formatCount(racks)}</strong> {fit.simulated && <Badge tone="caution">{t("simulated", "模拟")}</Badge>}
      <small>
        {facts.filter(Boolean).join(" · ")}
        {point && (
          <>
            {" "}
            · <PointLink id={point.point_id} />
          </>
        )}
      </small>
      {fit.cautions.map((code) => (
        <small class="loss">{cautions[code] ?? code}</small>
      ))}
    </>
  );
}

function basisColumns(basis: RackFit["basis"]): Column<RackCount>[] {
  const fitOf = ({ fits }: RackCount) => fits.find((fit) => fit.basis === basis);
  const prefix = basis.replace("-", "_");
  return [
    {
      key: `${prefix}_racks`,
      title: basisNames[basis],
      unit: t("whole racks", "整机架数"),
      text: true,
      value: (row) => fitOf(row)?.racks,
      show: (row) => row.fits.map((fit) => fit.basis === basis && <Fit fit={fit} />),
    },
    ...(["gpus", "kw_per_rack", "left_kw", "pue", "reserve", "simulated", "reason"] as const).map((key) => ({
      key: `${prefix}_${key}`,
      title: "",
      csvOnly: true,
      value: (row: RackCount) => fitOf(row)?.[key],
    })),
  ];
}

function rackSizeText({ gpus_per_rack: gpus, rack_size_from: from }: RackCount): string {
  if (gpus === null) return t("Rack size unknown", "机架规格未知");
  const origin = rackSizes[from];
  return (
    t(`${gpus} GPUs a rack`, `每机架 ${gpus} 个 GPU`) + (origin === undefined ? "" : t(`, ${origin}`, `（${origin}）`))
  );
}

const columns: Column<RackCount>[] = [
  {
    key: "hardware",
    title: t("Hardware", "硬件"),
    text: true,
    value: (row) => row.hardware,
    show: (row) => (
      <>
        {row.name}
        <small>{rackSizeText(row)}</small>
      </>
    ),
  },
  { key: "gpus_per_rack", title: "", csvOnly: true, value: (row) => row.gpus_per_rack },
  ...(["provisioned", "modelled", "observed-peak"] as const).flatMap(basisColumns),
];

const caption = (table: string) =>
  t(
    `All at the utility meter. Provisioned: the all-in kW of price table ${table}, an estimate with cooling within it. ` +
      "Modelled: the highest mean GPU power of any stored point, through a draft model that no meter has checked, " +
      "times PUE and the reserve. Observed peak: the same model at the GPUs' highest sample, times PUE. " +
      "Those two leave out the network and hold only for the loads seen, " +
      "so more racks than provisioned need a power cap.",
    `均为电表处的功率。预留功率：价格表 ${table} 的全口径功率估算值，已含制冷。` +
      "建模功率：所有数据点中最高的 GPU 平均功率，经未以电表校验的草案模型换算，再乘以 PUE 与备用系数。" +
      "观测峰值：同一模型取 GPU 的最高样本，乘以 PUE。" +
      "后两者不含网络，且只适用于已观测的负载；机架数若多于按预留功率所得，则需要限制功率。",
  );

interface Props {
  start: SizeControls;
  budget: string;
  gpusPerRack: number | null;
  /** To list first. */
  hardware: readonly string[];
}

export function RacksPanel({ start, budget, gpusPerRack, hardware }: Props) {
  const usual = budget === "" ? start.rack_budget : budget;
  const site = useWord("s_site", usual, start.rack_budgets);
  const power = exported ? site.value : usual;
  const answer = useAnswer<RacksPlan>("/plan/racks", { power_budget: power, gpus_per_rack: gpusPerRack });
  const measured = (row: RackCount) => Number(hardware.includes(row.hardware));
  return (
    <Answered answer={answer}>
      {(plan) => {
        const rows = [...plan.racks].sort((a, b) => measured(b) - measured(a));
        return (
          <ChartPanel
            title={t(`Racks that fit ${power}`, `${power} 可容纳的机架`)}
            caption={caption(plan.inputs.price_table)}
            picture={false}
            csv={() => csvRows(columns, rows)}
            json={() => plan}
            tools={exported && <WordField label={t("Site's power", "站点功率")} {...site} />}
          >
            <DataTable
              label={t("Racks", "机架")}
              columns={columns}
              rows={rows}
              rowKey={(row) => row.hardware}
              sortParameter="s_racks_sort"
            />
            <Command title={t("The same on the command line", "等价的命令行")} argv={plan.command_argv} />
          </ChartPanel>
        );
      }}
    </Answered>
  );
}
