import { Select } from "../ui/controls";
import { t } from "../ui/language";
import { toldLabel } from "../ui/told";
import { setQuery } from "../ui/use-query";
import type { Study } from "./use-study";

interface Props {
  studies: Study[];
  study: Study;
  /** The view's parameters that mean nothing in another study. */
  clears?: readonly string[];
}

/** Model, then workload. It goes in a <Heading>. */
export function StudyPicker({ studies, study, clears = [] }: Props) {
  const choose = (label: string) =>
    setQuery({ ...Object.fromEntries(clears.map((name) => [name, null])), study: label });
  const ofModel = (model: string) => studies.filter((each) => each.model === model);
  const chooseModel = (model: string) => {
    const fullestFirst = ofModel(model).sort((a, b) => b.points - a.points);
    const next = fullestFirst.find(({ workload }) => workload === study.workload) ?? fullestFirst[0];
    if (next) choose(next.label);
  };
  return (
    <>
      <Select
        label={t("Model", "模型")}
        choices={[...new Set(studies.map(({ model }) => model))].map((model) => ({ value: model, label: model }))}
        value={study.model}
        onChange={chooseModel}
      />
      <Select
        label={t("Workload", "工作负载")}
        choices={ofModel(study.model).map(({ label, workload }) => ({ value: label, label: toldLabel(workload) }))}
        value={study.label}
        onChange={choose}
      />
    </>
  );
}
