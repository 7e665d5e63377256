import { Badge } from "../ui/controls";
import { dash, formatFigure, formatFixed } from "../ui/format";
import { t } from "../ui/language";
import type { Fact } from "../ui/layout";
import type { Column } from "../ui/table";
import type { Brief, Change, Entry, Score, Step } from "./answers";
import { levelFacts } from "./levels";
import { known } from "./lists";

export const regressed = ({ change }: Pick<Brief, "change">) => change !== null && change.severity !== "none";

export const belowThreshold = ({ margin }: Pick<Score, "margin">) => margin !== null && margin < 0;

export const speedRule = t(
  "Against the previous result, throughput down or TPOT up by 5% warns and by 10% is critical, unless throughput rose 5%.",
  "与上一次结果相比，吞吐量下降或 TPOT 上升 5% 为警告，10% 为严重；吞吐量上升 5% 时除外。",
);
export const spreadRule = t(
  "± is the spread of up to 10 earlier results: three times their median step.",
  "± 表示此前至多 10 次结果的波动范围，即相邻变化中位数的三倍。",
);

const mainStep = (change: Change | null) => change?.score ?? change?.throughput_pct ?? undefined;

function stepText(change: Change, step: Step): [amount: string, spread: string] {
  const text = (value: number, signed: boolean) =>
    change.score ? formatFixed(value, 4, signed) : `${formatFixed(value, 1, signed)}%`;
  return [text(step.amount, true), step.spread === null ? "" : `±${text(step.spread, false)}`];
}

export function SeverityBadges({ change }: { change: Change }) {
  return (
    <>
      {change.severity === "critical" && <Badge tone="bad">{t("▼ critical", "▼ 严重")}</Badge>}
      {change.severity === "warning" && <Badge tone="caution">{t("▽ warning", "▽ 警告")}</Badge>}
      {change.within_spread &&
        (change.severity === "none" ? (
          <small>{t("within spread", "波动范围内")}</small>
        ) : (
          <Badge tone="plain">{t("within spread", "波动范围内")}</Badge>
        ))}
    </>
  );
}

/** The change, its spread and the verdict. TPOT is named only in a regression. */
export function ChangeMark({ entry }: { entry: Entry }) {
  const { change } = entry;
  if (!entry.valid) return <Badge tone="bad">{t("invalid", "无效")}</Badge>;
  if (!change) return <>{dash}</>;
  const main = mainStep(change);
  const [amount, spread] = main ? stepText(change, main) : [dash, ""];
  return (
    <span class="ci-change">
      <span>{amount}</span>
      {spread !== "" && <small>{spread}</small>}
      {regressed(entry) && change.tpot_pct && <small>TPOT {stepText(change, change.tpot_pct)[0]}</small>}
      <SeverityBadges change={change} />
    </span>
  );
}

export function changeFacts(entry: Entry): Fact[] {
  const { change } = entry;
  const main = mainStep(change);
  const range = (step: Step) =>
    [step.low, step.high].map((end) => (change?.score ? formatFixed(end, 4) : formatFigure(end))).join(" – ");
  return [
    [t("Change", "变化"), <ChangeMark entry={entry} />],
    change?.tpot_pct !== undefined && [t("TPOT change", "TPOT 变化"), known(stepText(change, change.tpot_pct), " ")],
    main !== undefined && [t("Earlier results", "此前结果"), `${range(main)} (n = ${main.samples})`],
    ...levelFacts(entry),
  ];
}

export function changeColumns(unit: "_pct" | ""): Column<Entry>[] {
  const forCsv = (key: string, value: Column<Entry>["value"]) => ({ key, title: key, value, csvOnly: true });
  return [
    {
      key: `change${unit}`,
      title: t("Change", "变化"),
      unit: t("± spread", "± 波动范围"),
      text: true,
      value: ({ change }) => mainStep(change)?.amount,
      show: (entry) => <ChangeMark entry={entry} />,
    },
    forCsv(`spread${unit}`, ({ change }) => mainStep(change)?.spread),
    forCsv("earlier_results", ({ change }) => mainStep(change)?.samples),
    forCsv("severity", ({ change }) => change?.severity),
    forCsv("within_spread", ({ change }) => change?.within_spread),
    forCsv("valid", ({ valid }) => valid),
  ];
}
