import { Fragment } from "preact";
import { counted } from "../ui/format";
import type { SetQuery } from "../ui/use-query";
import { Words } from "../ui/words";
import { figureColumns, sorted } from "./columns";
import { PointRow } from "./point-row";
import type { Selection } from "./selection";

interface HeadingProps {
  id: string;
  title: string;
  unit?: string;
  order: string;
  onSort: (order: string) => void;
}

function Heading({ id, title, unit, order, onSort }: HeadingProps) {
  const direction = order === id ? "ascending" : order === `-${id}` ? "descending" : undefined;
  return (
    <th scope="col" class={unit === undefined ? undefined : "figure"} aria-sort={direction}>
      <button type="button" onClick={() => onSort(order === id ? `-${id}` : id)}>
        <span>{title}</span> <small>{unit}</small>
      </button>
    </th>
  );
}

function CurveHeading({ label, span }: { label: string; span: number }) {
  return (
    <tbody class="curve-heading">
      <tr>
        <td colSpan={span}>
          <Words text={label} />
        </td>
      </tr>
    </tbody>
  );
}

interface Props {
  selection: Selection;
  perGpu: boolean;
  query: URLSearchParams;
  setQuery: SetQuery;
}

export function TablePanel({ selection, perGpu, query, setQuery }: Props) {
  const columns = figureColumns(perGpu);
  const sorting = { order: query.get("sort") ?? "curve", onSort: (sort: string) => setQuery({ sort }) };
  const showSuperseded = query.get("superseded") === "shown";
  const current = selection.points.filter((point) => point.superseded_by === null);
  const supersededCount = selection.points.length - current.length;
  const marks = new Map(selection.curves.map((curve) => [curve.id, curve.style]));
  const points = sorted(showSuperseded ? selection.points : current, columns, sorting.order);
  const byCurve = /^-?curve$/.test(sorting.order);

  return (
    <section class="panel" aria-labelledby="table-title">
      <header>
        <h2 id="table-title">Points{selection.group.simulated && " (simulated)"}</h2>
        {supersededCount > 0 && (
          <label class="check">
            <input
              type="checkbox"
              checked={showSuperseded}
              onChange={() => setQuery({ superseded: showSuperseded ? null : "shown" })}
            />
            Show {counted(supersededCount, "superseded point")}
          </label>
        )}
      </header>
      <div class="scroller">
        <table aria-labelledby="table-title">
          <thead>
            <tr>
              <Heading id="curve" title="Curve" {...sorting} />
              <Heading id="load" title="Load" {...sorting} />
              {columns.map(({ id, title, unit }) => (
                <Heading id={id} title={title} unit={unit} {...sorting} />
              ))}
              <Heading id="requests" title="Requests" unit="done / sent" {...sorting} />
              <th scope="col">Verdict</th>
            </tr>
          </thead>
          {points.map((point, place) => (
            <Fragment key={point.point_id}>
              {byCurve && point.curve_id !== points[place - 1]?.curve_id && (
                <CurveHeading label={point.curve_label} span={columns.length + 4} />
              )}
              <PointRow point={point} mark={marks.get(point.curve_id)} columns={columns} underHeading={byCurve} />
            </Fragment>
          ))}
        </table>
      </div>
    </section>
  );
}
