import { exported } from "../data/ask";
import { useAnswer } from "../data/use-answer";
import { Badge, NumberField, Select } from "../ui/controls";
import { dash, formatCount, formatTime } from "../ui/format";
import { t } from "../ui/language";
import { Panel } from "../ui/layout";
import { ViewLink } from "../ui/link";
import { Answered, Empty, SimulatedBanner } from "../ui/notices";
import { useNumber } from "../ui/use-query";
import type { PointName, PointPage } from "./answer";
import { ComparedFigures, pointTitle, VerdictLine, type Comparison, type Moved } from "./compare-figures";
import { obstacles, sectionNames } from "./compare-words";
import "./compare.css";

interface Section {
  section: keyof typeof sectionNames;
  recorded: boolean;
  changes: { name: string; baseline: string | null; value: string | null }[];
}

interface Diff {
  point_id: number;
  baseline: PointName;
  not_comparable: (keyof typeof obstacles)[];
  sections: Section[];
  figures: Moved[];
  comparison: Comparison;
}

export const isPointId = (id: number) => Number.isSafeInteger(id) && id > 0;

const described = ({ point_id, model, label, pressure_label, started_at }: PointName) =>
  [point_id, model, label, pressure_label, formatTime(started_at)].filter((part) => (part ?? "") !== "").join(" · ");

function Changes({ section: { section, recorded, changes } }: { section: Section }) {
  const side = (text: string | null) => (text === null ? dash : text === "" ? t("(set)", "（已设置）") : text);
  const unchanged = recorded ? t("The same", "相同") : t("Not recorded", "未记录");
  return (
    <li data-section={section}>
      <h3>
        {sectionNames[section]}{" "}
        <Badge tone={changes.length > 0 ? "caution" : "plain"}>
          {changes.length > 0 ? t(`${formatCount(changes.length)} changed`, `${changes.length} 处不同`) : unchanged}
        </Badge>
      </h3>
      {changes.map(({ name, baseline, value }) => (
        <p>
          <code>{name}</code> <del>{side(baseline)}</del> → <ins>{side(value)}</ins>
        </p>
      ))}
    </li>
  );
}

function Difference({ diff, simulated }: { diff: Diff; simulated: boolean }) {
  const unknownMachine = diff.comparison.not_comparable.includes("hardware_unknown");
  return (
    <>
      {diff.baseline.simulated && !simulated && <SimulatedBanner />}
      {diff.not_comparable.length > 0 && (
        <p class="banner" role="note" data-not-comparable>
          <strong>{t("Not comparable. ", "不可直接比较。")}</strong>
          {diff.not_comparable.map((code) => obstacles[code]).join(" ")}
        </p>
      )}
      {diff.not_comparable.length === 0 && <VerdictLine comparison={diff.comparison} />}
      {unknownMachine && (
        <p class="banner" role="note">
          {t(
            "The hardware is not recorded, so these may be of different machines.",
            "未记录硬件，两者可能来自不同的机器。",
          )}
        </p>
      )}
      <div class="compared">
        <ComparedFigures
          ids={[diff.baseline.point_id, diff.point_id]}
          comparison={diff.comparison}
          plain={diff.figures}
          obstacles={diff.not_comparable.map((code) => obstacles[code])}
          json={() => diff}
        />
        <Panel title={t("What differs", "配置差异")}>
          <p>
            {t("From ", "基线：")}
            <ViewLink view="point" with={{ point: String(diff.baseline.point_id) }}>
              {described(diff.baseline)}
            </ViewLink>
          </p>
          <ul class="changes">
            {diff.sections.map((section) => (
              <Changes section={section} />
            ))}
          </ul>
        </Panel>
      </div>
    </>
  );
}

export function Compare({ page: { point, baselines, previous_id } }: { page: PointPage }) {
  const offered = (id: number) => baselines.some(({ point_id }) => point_id === id);
  const [baseline, setBaseline] = useNumber("baseline", baselines[0]?.point_id ?? null, isPointId);
  const answer = useAnswer<Diff>(baseline === null ? null : `/points/${point.point_id}/diff`, { baseline });
  const choices = baselines.map((other) => ({
    value: other.point_id,
    label: (other.point_id === previous_id ? t("Previous result: ", "上一次结果：") : "") + described(other),
  }));
  if (baseline !== null && !offered(baseline)) choices.push({ value: baseline, label: pointTitle(baseline) });
  return (
    <>
      <div class="controls">
        {baseline !== null && (
          <Select label={t("Baseline", "基线")} choices={choices} value={baseline} onChange={setBaseline} />
        )}
        {!exported && (
          <NumberField
            label={t("Any point, by number", "任意数据点编号")}
            value={baseline}
            fits={isPointId}
            onChange={(id) => setBaseline(id, "replace")}
          />
        )}
      </div>
      {exported && (
        <p class="caption">
          {t(
            "This copy holds diffs with the previous result, and among the newest points measured here. `wattmark serve` compares any two.",
            "此副本仅包含与上一次结果、以及最新自测数据点之间的对比。wattmark serve 可对比任意两点。",
          )}
        </p>
      )}
      {baseline === null && <Empty>{t("Its configuration has no earlier result.", "此配置没有更早的结果。")}</Empty>}
      <Answered answer={answer}>{(diff) => <Difference diff={diff} simulated={point.simulated} />}</Answered>
    </>
  );
}
