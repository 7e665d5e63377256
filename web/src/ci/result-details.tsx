import type { Figure } from "../data/figure";
import { findingText } from "../point/finding-words";
import { definitionOf } from "../study/interactivity";
import { dash, formatCount, formatFigure, formatShare } from "../ui/format";
import { t } from "../ui/language";
import { Facts, type Fact } from "../ui/layout";
import { ViewLink } from "../ui/link";
import type { Latency, Result, Role, Tokens } from "./answers";
import { changeFacts } from "./change";
import { known } from "./lists";
import { dayOf, hardwareName, modelName, modeName, perUser, setupOf } from "./names";
import { originFacts } from "./origin";

export const tokenNames: Record<Tokens, string> = {
  total: t("Total", "总计"),
  input: t("Input", "输入"),
  output: t("Output", "输出"),
};

const slashed = (figures: (Figure | undefined)[]) => figures.map(formatFigure).join(" / ");

function roleText(role: Role): string {
  const attention = role.dp_attention === null ? dash : role.dp_attention ? t("on", "开") : t("off", "关");
  const sizes = (["tp", "ep", "pp", "dcp"] as const).map(
    (key) => `${key.toUpperCase()}\u00a0${formatCount(role[key])}`,
  );
  const pool = `GPU\u00a0${formatCount(role.gpus)}, ${t("workers", "实例")}\u00a0${formatCount(role.workers)}`;
  return `${pool}, ${sizes.join(", ")}, DPA\u00a0${attention}`;
}

function figureFacts(row: Result): Fact[] {
  const rates = (ending: "" | "_per_gpu") =>
    slashed((["total", "input", "output"] as const).map((kind) => row[`${kind}_tokens_per_s${ending}`]));
  const latency = (all: Latency | null) => slashed([all?.mean, all?.p50, all?.p90, all?.p99]);
  const heading = (text: string): Fact => ["", <small>{text}</small>];
  return [
    [t("Interactivity", "交互性"), `${formatFigure(row.interactivity_tokens_per_s)} ${perUser}`],
    heading(definitionOf(row.interactivity_basis)),
    heading(Object.values(tokenNames).join(" / ")),
    ["tok/s", rates("")],
    ["tok/s/GPU", rates("_per_gpu")],
    heading(`${t("Mean", "均值")} / p50 / p90 / p99`),
    ["TTFT (ms)", latency(row.ttft_ms)],
    ["TPOT (ms)", latency(row.tpot_ms)],
    ["E2E (ms)", latency(row.e2e_ms)],
  ];
}

function setupFacts(row: Result): Fact[] {
  return [
    [t("Hardware", "硬件"), hardwareName(row)],
    [t("Precision", "精度"), row.precision],
    [t("Speculation", "推测解码"), row.speculation],
    [t("Topology", "拓扑"), modeName(row.disaggregated)],
    row.prefill !== null && [t("Prefill", "预填充"), roleText(row.prefill)],
    [row.prefill ? t("Decode", "解码") : t("Parallelism", "并行方式"), roleText(row.decode)],
    [t("Image", "镜像"), row.image],
    [t("Driver stack", "驱动栈"), row.driver],
  ];
}

function trustFacts(row: Result): Fact[] {
  const { previous } = row;
  const changed = known(
    [
      previous?.same_image === false && t("another image", "镜像不同"),
      previous?.same_settings === false && t("other flags", "参数不同"),
    ],
    ", ",
  );
  return [
    [t("Completed / failed", "完成 / 失败"), `${formatCount(row.completed)} / ${formatCount(row.failed)}`],
    row.cache_hit_rate !== null && [t("Cache hits", "缓存命中"), formatShare(row.cache_hit_rate)],
    ...changeFacts(row),
    previous !== null && [
      t("Compare with", "对比"),
      <>
        <ViewLink
          view="point"
          with={{ point: String(row.point_id), tab: "compare", baseline: String(previous.point_id) }}
        >
          {dayOf(previous.date)}
        </ViewLink>
        {changed !== "" && `, ${changed}`}
      </>,
    ],
    ...originFacts(row),
  ];
}

/** The same fields for any result, in a table's row or on a pinned card. */
export function ResultDetails({ row }: { row: Result }) {
  return (
    <div class="ci-details">
      <p>
        <ViewLink view="point" with={{ point: String(row.point_id) }}>
          {t("Open this point", "打开此数据点")}
        </ViewLink>
      </p>
      <Facts facts={figureFacts(row)} />
      <Facts facts={setupFacts(row)} />
      <div>
        <Facts facts={trustFacts(row)} />
        {row.reasons.length > 0 && (
          <ul class="findings bad">
            {row.reasons.map((reason) => (
              <li>{findingText(reason)}</li>
            ))}
          </ul>
        )}
      </div>
    </div>
  );
}

export function ResultCard({ row, pinned }: { row: Result; pinned: boolean }) {
  return (
    <div class="card ci-card" tabIndex={pinned ? 0 : undefined}>
      <h3>{row.case ?? modelName(row.model)}</h3>
      <p>{known([setupOf(row), row.layout_label])}</p>
      {pinned ? (
        <ResultDetails row={row} />
      ) : (
        <>
          <Facts facts={[...figureFacts(row), ...changeFacts(row).slice(0, 1)]} />
          <p class="origin">
            {dayOf(row.date)} · {t("Click for the details", "点击查看详情")}
          </p>
        </>
      )}
    </div>
  );
}
