import type { Best, Regressions } from "../ci/answers";
import "../ci/ci.css";
import { highest, known } from "../ci/lists";
import { ageOf, loadTag, perUser, throughputUnit } from "../ci/names";
import { GateTile, RegressionTile, type Counts } from "../ci/tiles";
import { useAnswer } from "../data/use-answer";
import { LiveRuns } from "../live/live-runs";
import { Select } from "../ui/controls";
import { formatCount, formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { Heading, Panel, Tile } from "../ui/layout";
import { ViewLink } from "../ui/link";
import { Answered, Empty, SimulatedBanner } from "../ui/notices";
import { toldLabel } from "../ui/told";
import { useQuery } from "../ui/use-query";
import { BestPanel } from "./best";
import "./overview.css";
import { RegressionsPanel } from "./regressions";

interface BestAnswer {
  studies?: string[];
  best: Best | null;
}

function BestTiles({ frontier, per_gpu: perGpu }: Best) {
  const [most, fastest] = [frontier[0], frontier.at(-1)];
  if (!most || !fastest) return null;
  const speed = (value: number) => `${formatFigure(value)} ${perUser}`;
  const rate = (value: number) => `${formatFigure(value)} ${throughputUnit(perGpu)}`;
  return (
    <>
      <Tile
        label={t("Most throughput", "最高吞吐量")}
        value={formatFigure(most.throughput_tokens_per_s)}
        unit={throughputUnit(perGpu)}
        detail={known([most.curve_label, loadTag(most), speed(most.interactivity_tokens_per_s)])}
      />
      <Tile
        label={t("Fastest for a user", "单用户最快")}
        value={formatFigure(fastest.interactivity_tokens_per_s)}
        unit={perUser}
        detail={known([fastest.curve_label, loadTag(fastest), rate(fastest.throughput_tokens_per_s)])}
      />
    </>
  );
}

function RegressionTiles({ performance, accuracy, router, lasting }: Regressions) {
  const sum = (key: keyof Counts) => performance[key] + accuracy[key] + router[key];
  return (
    <>
      {lasting.configurations > 0 && (
        <Tile
          label={t("Lasting regressions", "持续退化")}
          value={formatCount(lasting.standing_regressions)}
          detail={t(
            `In ${formatCount(lasting.regressed)} of ${formatCount(lasting.configurations)} configurations, of all models`,
            `全部模型：涉及 ${formatCount(lasting.configurations)} 个配置中的 ${formatCount(lasting.regressed)} 个`,
          )}
        />
      )}
      <RegressionTile
        label={t("Worse than the run before", "比上一次运行更差")}
        compared={sum("compared")}
        critical={sum("critical")}
        warning={sum("warning")}
        within_spread={sum("within_spread")}
      />
      {accuracy.with_threshold > 0 && (
        <GateTile
          label={t("Accuracy, of all models", "准确率（全部模型）")}
          gated={accuracy.with_threshold}
          below={accuracy.below_threshold}
        />
      )}
    </>
  );
}

function NothingBest() {
  return (
    <Panel title={t("What is best?", "哪个最好？")}>
      <Empty>
        {t(
          "No valid, official point has both a throughput and an interactivity yet.",
          "还没有同时具有吞吐量与交互性的有效正式数据点。",
        )}
      </Empty>
    </Panel>
  );
}

export function OverviewView() {
  const [query, setQuery] = useQuery();
  const usual = useAnswer<BestAnswer>("/ci/best");
  const studies = usual.body?.studies ?? [];
  const study = studies.find((label) => label === query.get("study"));
  const other = useAnswer<BestAnswer>(study === undefined ? null : "/ci/best", { study });
  const answer = study === undefined ? usual : other;
  const best = answer.body?.best;
  const regressions = useAnswer<Regressions>("/ci/regressions");
  const kinds = regressions.body
    ? [regressions.body.performance, regressions.body.accuracy, regressions.body.router]
    : [];
  const newest = highest(kinds, ({ date }) => date)?.date;
  return (
    <>
      <LiveRuns />
      <Heading
        title={t("Overview", "概览")}
        subtitle={typeof newest === "string" && t(`Newest result: ${ageOf(newest)}`, `最新结果：${ageOf(newest)}`)}
      >
        {studies.length > 0 && (
          <Select
            label={t("Model and workload", "模型与负载")}
            choices={studies.map((label) => ({ value: label, label: toldLabel(label) }))}
            value={study ?? best?.study ?? ""}
            onChange={(label) => setQuery({ study: label })}
          />
        )}
        {best && (
          <ViewLink view="size" class="button" with={{ study: best.study }}>
            {t("What to buy for your demand", "按需求规划采购")}
          </ViewLink>
        )}
      </Heading>
      {best?.simulated === true && <SimulatedBanner />}
      <div class="tiles ci-tiles">
        {best && <BestTiles {...best} />}
        {regressions.body && <RegressionTiles {...regressions.body} />}
      </div>
      <div class="overview">
        <Answered answer={answer}>{(body) => (body.best ? <BestPanel best={body.best} /> : <NothingBest />)}</Answered>
        <Answered answer={regressions}>{(body) => <RegressionsPanel {...body} />}</Answered>
      </div>
    </>
  );
}
