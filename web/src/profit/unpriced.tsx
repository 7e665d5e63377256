import { chinese, t } from "../ui/language";
import { Panel } from "../ui/layout";
import { told } from "../ui/told";
import type { Power, ProfitRow } from "./profit";
import { measuredRange, powerNames, reasonText } from "./words";

const mostUnfolded = 8;

function detailOf(row: ProfitRow): string | null {
  if (row.reason === "outside-measured-range") return measuredRange(row);
  if (row.detail === null) return null;
  // The reason's heading says enough where the detail has no translation.
  return chinese && told(row.detail) === row.detail ? null : told(row.detail);
}

/** By reason. A series that is left out of both kinds of power for one reason is listed once. */
export function Unpriced({ rows, power }: { rows: readonly ProfitRow[]; power: Power }) {
  if (rows.length === 0) return null;
  const reasons = [...new Set(rows.map(({ reason }) => reason ?? ""))];
  return (
    <Panel title={t("Not priced", "未计价")}>
      <div class="unpriced">
        {reasons.map((reason) => {
          const all = rows.filter((row) => row.reason === reason);
          const listed = all.filter((row, place) => row.series !== all[place - 1]?.series);
          const alone = (row: ProfitRow) => all.filter(({ series }) => series === row.series).length === 1;
          return (
            <details key={reason} data-reason={reason} open={listed.length <= mostUnfolded}>
              <summary>
                {reasonText(reason)} ({listed.length})
              </summary>
              <ul>
                {listed.map((row) => (
                  <li>
                    {row.series}
                    {power === "compare" && alone(row) && ` · ${powerNames[row.power]}`} <span>{detailOf(row)}</span>
                  </li>
                ))}
              </ul>
            </details>
          );
        })}
      </div>
    </Panel>
  );
}
