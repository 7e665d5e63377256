import type { Figure } from "../data/figure";
import { Badge } from "../ui/controls";
import { dash, formatFixed } from "../ui/format";
import { t } from "../ui/language";

export type Verdict = "better" | "worse" | "same" | "too_noisy";

/** A change with its interval: in percent or, of a share, as a difference. */
export type Amounts = Partial<Record<`${"change" | "low" | "high"}${"" | "_pct"}`, Figure>>;

export const verdictNames: Record<Verdict, string> = {
  better: t("better", "更好"),
  worse: t("worse", "更差"),
  same: t("same", "持平"),
  too_noisy: t("too noisy to tell", "噪声过大，无法判断"),
};

const tones = { better: "good", worse: "bad", same: "plain", too_noisy: "caution" } as const;

export function VerdictBadge({ verdict }: { verdict: Verdict }) {
  return <Badge tone={tones[verdict]}>{verdictNames[verdict]}</Badge>;
}

export function amountText(amounts: Amounts, part: "change" | "low" | "high" = "change"): string {
  const percent = amounts[`${part}_pct`];
  return typeof percent === "number" ? `${formatFixed(percent, 1, true)}%` : formatFixed(amounts[part], 4, true);
}

export function intervalText(amounts: Amounts): string {
  const [low, high] = [amountText(amounts, "low"), amountText(amounts, "high")];
  if (low === dash) return dash;
  return high === dash ? t("unbounded", "无上界") : t(`${low} to ${high}`, `${low} 至 ${high}`);
}
