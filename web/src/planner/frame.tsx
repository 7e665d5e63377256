import type { ComponentChildren } from "preact";
import { exported } from "../data/ask";
import { useAnswer } from "../data/use-answer";
import { useRunName } from "../runs/use-run-name";
import { StudyPicker } from "../study/study-picker";
import { useStudy, type Study, type StudyRun } from "../study/use-study";
import { Select } from "../ui/controls";
import { t } from "../ui/language";
import { Heading } from "../ui/layout";
import { Answered, Empty, SimulatedBanner } from "../ui/notices";
import { useChoice } from "../ui/use-query";
import { RunName } from "./parts";
import type { Controls } from "./plan";
import "./planner.css";

export interface Subject {
  study: Study;
  studies: Study[];
  overlays: StudyRun[];
}

interface Props<Given> {
  title: string;
  subtitle: string;
  /** The view's parameters that mean nothing in another study. */
  clears: readonly string[];
  /** Which studies it can start on. */
  suits?: (study: Study) => boolean;
  children: (given: Given) => ComponentChildren;
}

/** The heading and the choice of study that the planning views share. */
export function StudyFrame({ title, subtitle, clears, suits, children }: Props<Subject>) {
  const { answer, studies, study, overlays } = useStudy(suits);
  const runName = useRunName();
  return (
    <>
      <Heading title={title} subtitle={subtitle}>
        {study && <StudyPicker studies={studies} study={study} clears={["point", ...clears]} />}
      </Heading>
      {study?.simulated === true && <SimulatedBanner />}
      <Answered answer={answer}>
        {() =>
          study ? (
            <RunName.Provider key={study.label} value={runName}>
              {children({ study, studies, overlays })}
            </RunName.Provider>
          ) : (
            <Empty>{t("The store has no performance results.", "存储中没有性能结果。")}</Empty>
          )
        }
      </Answered>
    </>
  );
}

export interface PricedSubject extends Subject {
  controls: Controls;
  /** What names the study in a request. */
  asked: { study: string; percentile: string | undefined };
}

const percentiles = ["p90", "p75"] as const;
const usePercentile = () => useChoice("percentile", percentiles, "p90");
const hasPercentile = (study: Study) => study.agentic && !exported;

export function PercentileSelect({ study }: { study: Study }) {
  const [value, choose] = usePercentile();
  const choices = percentiles.map((each) => ({ value: each, label: each }));
  return hasPercentile(study) ? (
    <Select label={t("Percentile", "分位数")} choices={choices} value={value} onChange={choose} />
  ) : null;
}

function WithControls({ subject, children }: { subject: Subject } & Pick<Props<PricedSubject>, "children">) {
  const [percentile] = usePercentile();
  const asked = { study: subject.study.label, percentile: hasPercentile(subject.study) ? percentile : undefined };
  const answer = useAnswer<Controls>("/plan/controls", asked);
  return <Answered answer={answer}>{(controls) => children({ ...subject, controls, asked })}</Answered>;
}

export function PricedFrame({ children, ...frame }: Props<PricedSubject>) {
  return <StudyFrame {...frame}>{(subject) => <WithControls subject={subject}>{children}</WithControls>}</StudyFrame>;
}

export function GridNote() {
  return exported ? (
    <p class="caption">
      {t(
        "This static copy holds answers for the settings offered here. To set any input freely, open the store with ",
        "此静态副本只包含这里列出的设置。如需自由设置各项输入，请使用以下命令打开存储：",
      )}
      <code>wattmark serve</code>
    </p>
  ) : null;
}
