import type { Group, Report } from "../data/report";
import { Select } from "../ui/controls";
import { newest } from "./selection";

export function modelName(model: string | null): string {
  return model === null || model === "" ? "Unnamed model" : model;
}

/** The group's label says what sets it apart. Its model has a control of its own. */
export function workloadName({ label, model }: Group): string {
  return model !== null && label.startsWith(model) ? label.slice(model.length).replace(/^[\s,·]+/, "") : label;
}

interface Props {
  report: Report;
  group: Group;
  onPick: (pointId: number) => void;
}

export function GroupPicker({ report, group, onPick }: Props) {
  const models = [...new Set(report.groups.map((each) => each.model))];
  const groupsOf = (model: string | null) => report.groups.filter((each) => each.model === model);
  const pickAmong = (groups: Group[]) => {
    const point = newest(report.points.filter((each) => groups.some(({ id }) => id === each.group_id)));
    if (point) onPick(point.point_id);
  };
  if (report.groups.length < 2) return null;
  return (
    <div class="pickers">
      <Select
        label="Model"
        choices={models.map((model) => ({ value: model, label: modelName(model) }))}
        value={group.model}
        onChange={(model) => pickAmong(groupsOf(model))}
      />
      <Select
        label="Workload"
        choices={groupsOf(group.model).map((each) => ({ value: each, label: workloadName(each) }))}
        value={group}
        onChange={(picked) => pickAmong([picked])}
      />
    </div>
  );
}
