import { useState } from "preact/hooks";
import { exported, type Parameters } from "../data/ask";
import { GridNote, PercentileSelect, type PricedSubject } from "../planner/frame";
import { OwnPrices, TierSelect, useTariff } from "../planner/tariff";
import { NumberField, Segmented, Select } from "../ui/controls";
import { t } from "../ui/language";
import { setQuery, useChoice, useNumber, useQuery } from "../ui/use-query";
import { units, type SizeControls } from "./answers";
import { unitNames } from "./words";

const statistics = ["p50", "p75", "p90", "p99", "mean"] as const;
const lots = { usual: t("Usual", "常规"), gpu: "GPU", host: t("Host", "主机"), rack: t("Rack", "机架") };
const powers = { provisioned: t("Provisioned", "预留功率"), modelled: t("Modelled", "建模功率") };
const goals = { demand: t("Serve a demand", "满足需求"), budget: t("Fill a power budget", "用满功率预算") };
const noLimit = t("no limit", "不限");
const keysOf = <Key extends string>(names: Record<Key, string>) => Object.keys(names) as Key[];
const choicesOf = <Key extends string>(names: Record<Key, string>) =>
  keysOf(names).map((value) => ({ value, label: names[value] }));

/** Text for the planner to read. A static copy takes only what it holds. */
export function useWord(name: string, usual: string, offered: readonly string[]) {
  const given = useQuery()[0].get(name)?.trim();
  const value = given === undefined || (exported && !offered.includes(given)) ? usual : given;
  return { value, offered, onChange: (next: string) => setQuery({ [name]: next === usual ? null : next }) };
}

type WordProps = ReturnType<typeof useWord> & { label: string; placeholder?: string; wide?: boolean };

/** It is read on Enter or when focus leaves, since "2" on the way to "2MW" is no budget. */
export function WordField({ label, value, offered, onChange, placeholder, wide }: WordProps) {
  const [typed, setTyped] = useState<string>();
  if (exported) {
    const choices = offered.map((each) => ({ value: each, label: each === "" ? noLimit : each }));
    return <Select label={label} choices={choices} value={value} onChange={onChange} />;
  }
  return (
    <label class={wide === true ? "field" : "field word"}>
      <span>{label}</span>
      <input
        value={typed ?? value}
        placeholder={placeholder}
        autocapitalize="off"
        spellcheck={false}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onChange={(event) => {
          onChange(event.currentTarget.value.trim());
          setTyped(undefined);
        }}
      />
    </label>
  );
}

function useAmount(name: string, fits: (value: number) => boolean) {
  const [value, set] = useNumber(name, null, (given) => !exported && fits(given));
  return { value, fits, onChange: (next: number | null) => set(next, "replace") };
}

function useOption<Value extends string>(name: string, choices: readonly Value[], usual: Value) {
  const [value, onChange] = useChoice(name, exported ? [] : choices, usual);
  return { value, onChange };
}

/** The question in the URL: its fields, and the parameters that ask it. */
export function useQuestion(subject: PricedSubject, start: SizeControls) {
  const tariff = useTariff(subject.controls);
  const [goal, setGoal] = useChoice("s_goal", keysOf(goals), "demand");
  const fills = goal === "budget";
  const budget = useWord(
    "s_budget",
    fills ? start.rack_budget : "",
    start.budgets.filter((each) => !fills || each !== ""),
  );
  const fields = {
    goal: { value: goal, onChange: setGoal },
    demand: useWord("s_demand", start.demand, start.demands),
    unit: useOption("s_unit", units, units[0]),
    ttft: useAmount("s_ttft", (ms) => ms > 0 && ms <= 1e9),
    statistic: useOption("s_statistic", statistics, subject.study.agentic ? "p90" : "p50"),
    floor: useWord("s_floor", start.floor, start.floors),
    slo: useWord("s_slo", "", start.slos),
    budget: fills && budget.value === "" ? { ...budget, value: start.rack_budget } : budget,
    headroom: useAmount("s_headroom", (pct) => pct >= 0 && pct <= 1000),
    buy: useOption("s_buy", keysOf(lots), "usual"),
    power: useOption("s_power", keysOf(powers), "provisioned"),
    rack: useAmount("s_rack", (gpus) => Number.isInteger(gpus) && gpus >= 1 && gpus <= 10_000),
  };
  const unless = (usual: string, { value }: { value: string }) => (value === usual ? undefined : value);
  const ttft = fields.ttft.value === null ? [] : [`ttft_ms.${fields.statistic.value}<=${fields.ttft.value}`];
  const parameters: Parameters = {
    ...subject.asked,
    demand: fills ? undefined : (unless("", fields.demand) ?? start.demand),
    unit: fills ? undefined : unless(units[0], fields.unit),
    slo: fields.slo.value === "" ? ttft : [...ttft, fields.slo.value],
    floor: unless("", fields.floor),
    power_budget: unless("", fields.budget),
    headroom: fills ? undefined : fields.headroom.value,
    buy: unless("usual", fields.buy),
    power: unless("provisioned", fields.power),
    gpus_per_rack: fields.rack.value,
    tier: exported ? undefined : unless(subject.controls.tier, { value: tariff.tier }),
    gpu_price: tariff.gpu_price,
  };
  return { fields, parameters };
}

interface Props {
  subject: PricedSubject;
  fields: ReturnType<typeof useQuestion>["fields"];
}

function MoreInputs({ subject, fields }: Props) {
  const { slo, headroom, buy, power, rack } = fields;
  const [open] = useState(
    slo.value !== "" ||
      headroom.value !== null ||
      rack.value !== null ||
      buy.value !== "usual" ||
      power.value !== "provisioned",
  );
  return (
    <details class="fold" open={open}>
      <summary>{t("More limits, and how you buy", "更多限制与采购方式")}</summary>
      <div class="controls">
        <WordField label={t("Other limits", "其他限制")} placeholder="tpot_ms.p99<50" wide {...slo} />
        {fields.goal.value === "demand" && (
          <NumberField label={t("Headroom, %", "余量（%）")} placeholder="0" {...headroom} />
        )}
        <Select label={t("Pay by the whole", "付费单位")} choices={choicesOf(lots)} {...buy} />
        <NumberField label={t("GPUs per rack", "每机架 GPU 数")} placeholder={t("4 chassis", "4 台机箱")} {...rack} />
        <Select label={t("Budget holds", "预算口径")} choices={choicesOf(powers)} {...power} />
        <PercentileSelect study={subject.study} />
        <TierSelect controls={subject.controls} />
      </div>
    </details>
  );
}

export function Inputs({ subject, fields }: Props) {
  const demand = exported ? t("Demand, output tokens/s", "需求（输出 token/s）") : t("Peak demand", "峰值需求");
  const serves = fields.goal.value === "demand";
  return (
    <section class="panel inputs" aria-label={t("Inputs", "输入")}>
      <div class="controls">
        <Segmented label={t("Question", "问题")} choices={choicesOf(goals)} {...fields.goal} />
        {serves && <WordField label={demand} placeholder="50k, 2M" {...fields.demand} />}
        {serves && !exported && <Select label={t("Unit", "单位")} choices={choicesOf(unitNames)} {...fields.unit} />}
        <WordField label={t("Least tokens/s per user", "每用户最低 token/s")} placeholder={noLimit} {...fields.floor} />
        {exported ? (
          <WordField label={t("TTFT limit, ms", "TTFT 上限（毫秒）")} {...fields.slo} />
        ) : (
          <>
            <NumberField label={t("TTFT limit, ms", "TTFT 上限（毫秒）")} placeholder={noLimit} {...fields.ttft} />
            <Select
              label={t("Statistic", "统计量")}
              choices={statistics.map((value) => ({ value, label: value === "mean" ? t("mean", "均值") : value }))}
              {...fields.statistic}
            />
          </>
        )}
        <WordField label={t("Power budget", "功率预算")} placeholder={t("such as 2MW", "如 2MW")} {...fields.budget} />
      </div>
      {!exported && <MoreInputs subject={subject} fields={fields} />}
      <OwnPrices hardware={subject.study.hardware} />
      <GridNote />
    </section>
  );
}
