import { findingText } from "../point/finding-words";
import { Badge } from "../ui/controls";
import { counted } from "../ui/format";
import { t } from "../ui/language";
import { isDoubted, type Dot } from "./traces";

export function Standing({ dot: { point, onCurve, trace } }: { dot: Dot }) {
  const { length: warnings } = point.warnings;
  return (
    <span class="badges">
      {!point.valid && <Badge tone="bad">{t("Invalid", "无效")}</Badge>}
      {point.valid && (
        <Badge tone={onCurve ? "good" : "plain"}>{onCurve ? t("On curve", "在曲线上") : t("Valid", "有效")}</Badge>
      )}
      {point.best && !trace.sibling && <Badge tone="best">{t("Frontier", "总前沿")}</Badge>}
      {point.superseded_by !== null && <Badge tone="plain">{t("Superseded", "已被取代")}</Badge>}
      {warnings > 0 && (
        <Badge tone={isDoubted(point) ? "caution" : "plain"}>
          {t(counted(warnings, "warning"), `${warnings} 条警告`)}
        </Badge>
      )}
    </span>
  );
}

export function Findings({ entries, tone }: { entries: string[]; tone: "bad" | "caution" }) {
  if (entries.length === 0) return null;
  return (
    <ul class={`findings ${tone}`}>
      {entries.map((entry) => (
        <li>{findingText(entry)}</li>
      ))}
    </ul>
  );
}
