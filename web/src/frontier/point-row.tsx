import { useState } from "preact/hooks";
import type { Point } from "../data/report";
import { counted, formatCount, formatFigure, formatTime } from "../ui/format";
import { Words } from "../ui/words";
import { whyAbsent, type Column } from "./columns";
import { Mark, type CurveStyle } from "./marks";
import { deploymentText } from "./point-card";
import { Findings, Standing } from "./standing";

function Details({ point }: { point: Point }) {
  const { completed, failed, unfinished } = point.requests;
  const rows = [
    ["Point", `${point.point_id}, started ${formatTime(point.started_at)}`],
    ["Superseded by", point.superseded_by === null ? "" : `point ${point.superseded_by}`],
    ["Deployment", deploymentText(point)],
    [
      "Requests",
      `${formatCount(completed)} completed, ${formatCount(failed)} failed, ${formatCount(unfinished)} unfinished`,
    ],
    [
      "Settings",
      Object.entries(point.settings)
        .map((setting) => setting.join(" ").trim())
        .join("\n"),
    ],
    [
      "Absent",
      Object.entries(point.absent)
        .map((entry) => entry.join(": "))
        .join("\n"),
    ],
  ];
  return (
    <>
      <Findings entries={point.verdict.warnings} tone="caution" />
      <dl>
        {rows.map(
          ([name, value]) =>
            value !== "" && (
              <>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </>
            ),
        )}
      </dl>
    </>
  );
}

interface Props {
  point: Point;
  mark: CurveStyle | undefined;
  columns: Column[];
  /** A row of its own names the curve, which leaves the width to the figures. */
  underHeading: boolean;
}

/** A point's figures, and under them why it is invalid and, on request, its details. */
export function PointRow({ point, mark, columns, underHeading }: Props) {
  const [open, setOpen] = useState(false);
  const { valid, reasons, warnings } = point.verdict;
  return (
    <tbody class={valid && point.superseded_by === null ? undefined : "set-aside"} data-point={point.point_id}>
      <tr>
        <th scope="row">
          <div class="curve">
            {mark && <Mark {...mark} />}
            {underHeading ? <span class="spoken">{point.curve_label}</span> : <Words text={point.curve_label} />}
          </div>
        </th>
        <td>{point.pressure_label}</td>
        {columns.map((column) => (
          <td class="figure" data-figure={column.id} title={whyAbsent(point, column)}>
            {formatFigure(column.value(point))}
          </td>
        ))}
        <td class="figure">
          {formatCount(point.requests.completed)} / {formatCount(point.requests.sent)}
        </td>
        <td>
          <div class="badges">
            <Standing point={point} />
            <button type="button" class="unfold" aria-expanded={open} onClick={() => setOpen(!open)}>
              {warnings.length > 0 ? counted(warnings.length, "warning") : "Details"}
            </button>
          </div>
        </td>
      </tr>
      {(open || reasons.length > 0) && (
        <tr class="more">
          <td colSpan={columns.length + 4}>
            <Findings entries={reasons} tone="bad" />
            {open && <Details point={point} />}
          </td>
        </tr>
      )}
    </tbody>
  );
}
