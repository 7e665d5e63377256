import { exported } from "../data/ask";
import { useAnswer } from "../data/use-answer";
import { PricedFrame, type PricedSubject } from "../planner/frame";
import { t } from "../ui/language";
import { Answered, Empty } from "../ui/notices";
import type { SizeControls, SizePlan } from "./answers";
import { BestPanel, FleetTiles, NextPanel } from "./fleet";
import { Inputs, useQuestion } from "./inputs";
import { OffersPanel, useAllSetups } from "./offers";
import { RacksPanel } from "./racks";
import "./sizing.css";

function Findings({ subject, plan }: { subject: PricedSubject; plan: SizePlan }) {
  const [sizing] = plan.studies;
  if (!sizing) return <Empty>{t("This study has no series to size.", "这组结果没有可规划的序列。")}</Empty>;
  const fills = plan.inputs.demand === null;
  return (
    <>
      {sizing.best && <FleetTiles best={sizing.best} basis={sizing.interactivity_basis} inputs={plan.inputs} />}
      <div class={fills ? "sizing-pair" : "halves sizing-pair"}>
        <BestPanel sizing={sizing} inputs={plan.inputs} />
        {!fills && <NextPanel next={sizing.next_point} />}
      </div>
      <OffersPanel study={subject.study} plan={plan} sizing={sizing} />
    </>
  );
}

function Question({ subject, start }: { subject: PricedSubject; start: SizeControls }) {
  const { fields, parameters } = useQuestion(subject, start);
  const [all] = useAllSetups();
  const answer = useAnswer<SizePlan>("/plan/size", { ...parameters, all: all && !exported ? true : undefined });
  return (
    <div class="sizing">
      <Inputs subject={subject} fields={fields} />
      <Answered answer={answer}>{(plan) => <Findings subject={subject} plan={plan} />}</Answered>
      {!answer.error && (
        <RacksPanel
          start={start}
          budget={fields.budget.value}
          gpusPerRack={fields.rack.value}
          hardware={subject.study.hardware}
        />
      )}
    </div>
  );
}

function WithStart({ subject }: { subject: PricedSubject }) {
  const answer = useAnswer<SizeControls>("/plan/size-controls", { study: subject.study.label });
  return <Answered answer={answer}>{(start) => <Question subject={subject} start={start} />}</Answered>;
}

export function SizingView() {
  return (
    <PricedFrame
      title={t("What to buy", "采购规划")}
      subtitle={t(
        "The cheapest measured way to serve your demand, or the most that your power delivers, within your limits",
        "在你的限制内：满足需求的最便宜实测方案，或功率预算能带来的最高产出",
      )}
      clears={["s_statistic"]}
    >
      {(subject) => <WithStart subject={subject} />}
    </PricedFrame>
  );
}
