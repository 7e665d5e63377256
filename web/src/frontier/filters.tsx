import { exported } from "../data/ask";
import { useRunName } from "../runs/use-run-name";
import { overlayIds, type StudyRun } from "../study/use-study";
import { Select, Switch } from "../ui/controls";
import { t } from "../ui/language";
import { useQuery } from "../ui/use-query";
import { listed, type Selection } from "./selection";
import { usuallyByCase } from "./use-scope";

export const toggled = (list: string[], item: string) =>
  list.includes(item) ? list.filter((other) => other !== item) : [...list, item];

export function overlayName({ id, label, branch }: StudyRun, runName: ReturnType<typeof useRunName>): string {
  return (branch === null ? "" : `${branch} · `) + runName(id, label);
}

interface TicksProps {
  label: string;
  all: string[];
  ticked: string[];
  onChange: (ticked: string[]) => void;
}

function Ticks({ label, all, ticked, onChange }: TicksProps) {
  return (
    <fieldset class="ticks">
      <legend>{label}</legend>
      {all.map((item) => (
        <Switch key={item} label={item} on={ticked.includes(item)} onChange={() => onChange(toggled(ticked, item))} />
      ))}
    </fieldset>
  );
}

/** Which of the study's results are shown. */
export function Filters({ selection }: { selection: Selection }) {
  const { study, scope, overlays, precisions, configs } = selection;
  const [query, setQuery] = useQuery();
  const runName = useRunName();
  const newestFirst = [...study.dates].reverse();
  const versions = [
    { value: "", label: t("Latest", "最新") },
    ...newestFirst.map((date) => ({ value: `d${date}`, label: date })),
    ...study.runs.map(({ id, label, date }) => ({
      value: `r${id}`,
      label: `${t("Run", "运行")} ${runName(id, label)} · ${date ?? ""}`,
    })),
  ];
  const addable = study.unofficial_runs.filter((run) => !overlays.some(({ id }) => id === run.id));
  return (
    <div class="controls">
      {study.precisions.length > 1 && (
        <Ticks
          label={t("Precision", "精度")}
          all={study.precisions}
          ticked={precisions}
          onChange={(ticked) => setQuery({ i_prec: ticked.length === study.precisions.length ? null : ticked })}
        />
      )}
      {!exported && (study.dates.length > 1 || study.runs.length > 1) && (
        <Select
          label={t("Date or run", "日期或运行")}
          choices={versions}
          value={scope.run !== undefined ? `r${scope.run}` : scope.date !== undefined ? `d${scope.date}` : ""}
          onChange={(value) =>
            setQuery({
              i_date: value.startsWith("d") ? value.slice(1) : null,
              i_run: value.startsWith("r") ? value.slice(1) : null,
            })
          }
        />
      )}
      {addable.length > 0 && (
        <Select
          label={t("Unofficial runs", "非正式运行")}
          choices={[
            { value: "", label: t("Add one…", "添加…") },
            ...addable.map((run) => ({
              value: run.id,
              label: overlayName(run, runName),
            })),
          ]}
          value=""
          onChange={(id) => setQuery({ unofficialrun: [...overlayIds(query), id] })}
        />
      )}
      {study.own_points > 0 && (
        <Switch
          label={t("A curve for each case", "每个用例一条曲线")}
          on={scope.byCase}
          onChange={(on) => setQuery({ i_cases: on === usuallyByCase(study) ? null : on ? "1" : "0" })}
        />
      )}
      {!exported && study.dates.length > 1 && (
        <details class="drop">
          <summary>
            {t("Compare dates", "对比日期")}
            {scope.comparedDates.length > 0 && ` (${scope.comparedDates.length})`}
          </summary>
          <Ticks
            label={t("Dates", "日期")}
            all={newestFirst}
            ticked={scope.comparedDates}
            onChange={(dates) => setQuery({ i_dates: dates })}
          />
          <Ticks
            label={t("Chips", "芯片")}
            all={configs}
            ticked={configs.filter((config) => listed(query, "i_gpus").includes(config))}
            onChange={(ticked) => setQuery({ i_gpus: ticked })}
          />
        </details>
      )}
    </div>
  );
}
