import type { ComponentChildren } from "preact";
import type {
  Entry,
  Lasting,
  LevelChange,
  OnPlatform,
  Regressions,
  Result,
  RouterCell,
  Score,
  Tally,
} from "../ci/answers";
import { belowThreshold, ChangeMark, spreadRule } from "../ci/change";
import { grouped, known } from "../ci/lists";
import { dayOf, hardwareName, modelName, setupOf } from "../ci/names";
import { amountText } from "../ci/verdict";
import { figureName } from "../point/compare-words";
import { levelTag } from "../router/cells";
import { Badge } from "../ui/controls";
import { formatCount, formatFigure, formatFixed } from "../ui/format";
import { t } from "../ui/language";
import { Panel } from "../ui/layout";
import { ViewLink, type ViewName } from "../ui/link";
import { Empty } from "../ui/notices";
import type { Changes } from "../ui/use-query";

interface Finding {
  entry: Entry;
  /** One finding stands for all of its subject. */
  subject: string;
  title: string;
  detail: string;
  view: ViewName;
  query: Changes;
  remark?: ComponentChildren;
}

const speedFinding = (row: OnPlatform<Result>): Finding => ({
  entry: row,
  subject: [row.hardware_id, row.model].join(),
  title: row.case ?? modelName(row.model),
  detail: known([hardwareName(row), setupOf(row)]),
  view: "trends",
  query: {
    ci_hardware: row.hardware_id,
    ci_backend: row.engine ?? "",
    ci_model: row.model ?? "",
    ci_workload: row.workload_label,
  },
});

const scoreFinding = (row: OnPlatform<Score>): Finding => ({
  entry: row,
  subject: [row.hardware_id, row.model, row.task].join(),
  title: row.case ?? modelName(row.model),
  detail: known([hardwareName(row), row.engine, row.task]),
  view: "accuracy",
  query: { ci_hardware: row.hardware_id, ci_model: row.model ?? "" },
  remark: belowThreshold(row) && <Badge tone="bad">{t("✕ below threshold", "✕ 低于阈值")}</Badge>,
});

const routerFinding = (cell: RouterCell): Finding => ({
  entry: cell,
  subject: cell.source + cell.topology,
  title: known([cell.topology, levelTag(cell)]),
  detail: t("Simulated workers", "模拟工作节点"),
  view: "trends",
  query: { ci_of: "router", ci_source: cell.source, ci_topology: cell.topology },
});

function Listed({ finding, when, children }: { finding: Finding; when: string; children: ComponentChildren }) {
  return (
    <li>
      <ViewLink view={finding.view} with={finding.query}>
        {finding.title}
      </ViewLink>
      <small>{known([finding.detail, when])}</small>
      <p>
        {children} {finding.remark}
      </p>
    </li>
  );
}

interface KindProps {
  title: string;
  view: ViewName;
  query?: Changes;
  tally: Tally<unknown>;
  findings: Finding[];
  most: number;
}

function Kind({ title, view, query, tally, findings, most }: KindProps) {
  if (tally.configurations === 0) return null;
  const [worse, compared] = [formatCount(tally.critical + tally.warning), formatCount(tally.compared)];
  const invalid = tally.configurations - tally.valid;
  return (
    <div class="regressions">
      <h3>
        <ViewLink view={view} with={query}>
          {title}
        </ViewLink>
        <small>
          {known([
            tally.compared === 0
              ? t("no earlier results", "没有历史结果")
              : t(`${worse} of ${compared} worse than the run before`, `${compared} 项中 ${worse} 项比上一次运行更差`),
            invalid > 0 && t(`${invalid} invalid`, `${invalid} 项无效`),
          ])}
        </small>
      </h3>
      <ul>
        {grouped(findings, ({ subject }) => subject)
          .slice(0, most)
          .map(([, [finding]]) => (
            <Listed finding={finding} when={dayOf(finding.entry.date)}>
              {finding.entry.change && <ChangeMark entry={finding.entry} />}
            </Listed>
          ))}
      </ul>
    </div>
  );
}

function LastingLosses({ configurations, regressed, listed }: Lasting) {
  if (configurations === 0) return null;
  const [worse, searched] = [formatCount(regressed), formatCount(configurations)];
  const findings = listed.map((row) => ({
    ...("topology" in row ? routerFinding(row) : "task" in row ? scoreFinding(row) : speedFinding(row)),
    change: row.level_change,
  }));
  const level = (change: LevelChange, key: "before" | "after") =>
    change.change_pct === undefined ? formatFixed(change[key], 4) : formatFigure(change[key]);
  return (
    <div class="regressions lasting">
      <h3>
        <ViewLink view="trends">{t("Got worse and stayed so", "变差且未恢复")}</ViewLink>
        <small>{t(`${worse} of ${searched} with five runs`, `满五次运行的 ${searched} 项中有 ${worse} 项`)}</small>
      </h3>
      <ul>
        {grouped(findings, ({ subject }) => subject)
          .slice(0, 4)
          .map(([, [{ change, ...finding }]]) => (
            <Listed
              finding={finding}
              when={t(`since ${dayOf(change.first.date)}`, `自 ${dayOf(change.first.date)} 起`)}
            >
              <span class="ci-change">
                {amountText(change)}
                <small>{`${figureName(change.key)} ${level(change, "before")} → ${level(change, "after")}`}</small>
              </span>
            </Listed>
          ))}
      </ul>
    </div>
  );
}

export function RegressionsPanel({ performance, accuracy, router, lasting }: Regressions) {
  const slower = performance.listed.map(speedFinding);
  const wronger = accuracy.listed.map(scoreFinding);
  const routed = router.listed.map(routerFinding);
  const copies = performance.copies + accuracy.copies + router.copies;
  const onlyWorse = (first: { hardware_id: string } | undefined) =>
    first && { ci_hardware: first.hardware_id, ci_model: null, ci_regressed: "1" };
  const compared = performance.compared + accuracy.compared + router.compared;
  const found = slower.length + wronger.length + routed.length + lasting.regressed;
  return (
    <Panel title={t("Did anything regress?", "有没有退化？")}>
      {found === 0 && (
        <Empty>
          {compared === 0
            ? t(
                "Nothing has been measured twice yet. Run the same cases again, and their changes will show here.",
                "还没有重复测量过的配置。再次运行相同的用例后，变化会显示在这里。",
              )
            : t("✓ No. Every result holds up against the one before it.", "✓ 没有。所有结果与上一次相比均未退化。")}
        </Empty>
      )}
      <LastingLosses {...lasting} />
      <Kind
        title={t("Performance", "性能")}
        view="performance"
        query={onlyWorse(performance.listed[0])}
        tally={performance}
        findings={slower}
        most={3}
      />
      <Kind
        title={t("Accuracy", "准确率")}
        view="accuracy"
        query={onlyWorse(accuracy.listed[0])}
        tally={accuracy}
        findings={wronger}
        most={2}
      />
      <Kind title={t("Router", "路由器")} view="router" tally={router} findings={routed} most={1} />
      {found > 0 && (
        <p class="caption">
          {lasting.configurations > 0 &&
            t(
              "Lasting changes are those of “wattmark compare history”, the worst first. The other lists set the newest run against the one before, so they also hold noise. ",
              "持续变化与 wattmark compare history 的结果一致，最严重的在前。其余列表比较最新一次与上一次运行，因此也包含噪声。",
            )}
          {t("The latest are listed, one for each model. ", "此处列出最近的退化，每个模型一项。")}
          {spreadRule}
        </p>
      )}
      {copies > 0 && (
        <p class="caption">
          {t(
            `Republished results set aside: ${formatCount(copies)}.`,
            `已排除重复发布的结果：${formatCount(copies)} 个。`,
          )}
        </p>
      )}
    </Panel>
  );
}
