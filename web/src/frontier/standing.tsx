import type { Point } from "../data/report";
import { Badge } from "../ui/controls";

export function Standing({ point }: { point: Point }) {
  return (
    <>
      {!point.verdict.valid && <Badge tone="bad">Invalid</Badge>}
      {point.verdict.valid && !point.on_frontier && <Badge tone="plain">Valid</Badge>}
      {point.on_frontier && <Badge tone="best">Frontier</Badge>}
      {point.superseded_by !== null && <Badge tone="plain">Superseded</Badge>}
    </>
  );
}

/** A verdict's entries read "code: explanation". */
export function Findings({ entries, tone }: { entries: string[]; tone: "bad" | "caution" }) {
  if (entries.length === 0) return null;
  return (
    <ul class={`findings ${tone}`}>
      {entries.map((entry) => (
        <li>{entry}</li>
      ))}
    </ul>
  );
}
