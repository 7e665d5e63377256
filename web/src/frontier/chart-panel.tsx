import { useMemo, useState } from "preact/hooks";
import { Segmented, type Choice } from "../ui/controls";
import type { Theme } from "../ui/theme";
import type { SetQuery } from "../ui/use-query";
import { Chart } from "./chart";
import { Legend } from "./legend";
import { position, type Selection, type Throughput, type Tokens } from "./selection";

interface Props {
  selection: Selection;
  throughput: Throughput;
  theme: Theme;
  setQuery: SetQuery;
}

const tokenChoices: Choice<Tokens>[] = [
  { value: "total", label: "Total tokens" },
  { value: "output", label: "Output tokens" },
];
const divisorChoices: Choice<boolean>[] = [
  { value: true, label: "Per GPU" },
  { value: false, label: "All GPUs" },
];

export function ChartPanel({ selection, throughput, theme, setQuery }: Props) {
  const { group, curves } = selection;
  // Curve ids hold only within one report, so a new selection starts with all shown.
  const [hiding, setHiding] = useState({ selection, ids: [] as number[] });
  const hidden = hiding.selection === selection ? hiding.ids : [];
  const plot = useMemo(
    () => ({
      curves: curves.filter((curve) => !hidden.includes(curve.id)),
      // A part of the frontier is not the frontier of the curves that are left.
      frontier: selection.frontier.some((point) => hidden.includes(point.curve_id)) ? [] : selection.frontier,
      throughput,
    }),
    [selection, hiding, throughput],
  );

  return (
    <section class="panel" aria-labelledby="chart-title">
      <header>
        <h2 id="chart-title">Throughput against interactivity{group.simulated && " (simulated)"}</h2>
        <Segmented
          label="Tokens"
          choices={tokenChoices}
          value={throughput.tokens}
          onChange={(tokens) => setQuery({ tokens })}
        />
        {group.per_gpu && (
          <Segmented
            label="Divisor"
            choices={divisorChoices}
            value={throughput.perGpu}
            onChange={(perGpu) => setQuery({ per: perGpu ? "gpu" : "deployment" })}
          />
        )}
      </header>
      <Legend
        curves={curves}
        hidden={hidden}
        frontier={plot.frontier.length > 0}
        invalid={plot.curves.some((curve) => curve.invalid.some((point) => position(point, throughput)))}
        onHide={(ids) => setHiding({ selection, ids })}
      />
      <p class="axis-title y">Throughput: {throughput.unit}</p>
      <Chart plot={plot} theme={theme} />
      <p class="axis-title x">
        Interactivity: {group.interactivity_label.replace(/^./, (first) => first.toLowerCase())}
      </p>
      <p class="caption">
        Up and to the right is better. The frontier joins the valid points that no other beats on both interactivity and
        total tokens/s{group.per_gpu && " per GPU"}.
      </p>
    </section>
  );
}
