import { useMemo } from "preact/hooks";
import { ChartPanel } from "../chart/chart-panel";
import { hardwareColor, lookAt, shapeAt, Swatch } from "../chart/look";
import { Legend, useVisibility } from "../chart/legend";
import { XyChart } from "../chart/xy-chart";
import type { Plot } from "../chart/xy-option";
import type { Best, Leader } from "../ci/answers";
import { distinct, grouped, known } from "../ci/lists";
import {
  dayOf,
  hardwareName,
  interactivityTitle,
  loadTag,
  perUser,
  throughputTitle,
  throughputUnit,
} from "../ci/names";
import { ask, targetOf } from "../data/ask";
import { formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { Facts } from "../ui/layout";
import { ViewLink } from "../ui/link";
import { toldLabel } from "../ui/told";

const mostRows = 6;

/** Neighbours of one curve are taken together, unless there is room for every point. */
function stretchesOf(frontier: Leader[]): [Leader, ...Leader[]][] {
  let stretch = 0;
  const numbered = frontier.map((leader, place) => {
    if (frontier.length <= mostRows || leader.curve_label !== frontier[place - 1]?.curve_label) stretch += 1;
    return stretch;
  });
  return grouped(frontier, (leader) => numbered[frontier.indexOf(leader)]).map(([, leaders]) => leaders);
}

const pointOf = (leader: Leader) => [leader.interactivity_tokens_per_s, leader.throughput_tokens_per_s] as const;

function leaderCard(leader: Leader, perGpu: boolean) {
  return (
    <div class="card ci-card">
      <h3>{leader.curve_label}</h3>
      <p>{known([leader.layout_label, loadTag(leader)])}</p>
      <Facts
        facts={[
          [throughputUnit(perGpu), formatFigure(leader.throughput_tokens_per_s)],
          [perUser, formatFigure(leader.interactivity_tokens_per_s)],
          ["TTFT p50 (ms)", formatFigure(leader.ttft_p50_ms)],
          leader.avg_power_w !== null && [t("Measured W/GPU", "实测 W/GPU"), formatFigure(leader.avg_power_w)],
          [t("Date", "日期"), dayOf(leader.date)],
        ]}
      />
      <ViewLink view="point" with={{ point: String(leader.point_id) }}>
        {t("Open this point", "打开此数据点")}
      </ViewLink>
    </div>
  );
}

export function BestPanel({ best }: { best: Best }) {
  const { frontier, per_gpu: perGpu } = best;
  const byHardware = distinct(frontier.map(({ hardware }) => hardware)).length > 1;
  const seriesOf = (leader: Leader) =>
    byHardware ? hardwareName({ ...leader, simulated: false }) : leader.curve_label;
  const curves = grouped(frontier, seriesOf).map(([id, own], place) => ({
    id,
    label: id,
    color: byHardware ? hardwareColor(own[0].hardware) : lookAt(place).color,
    shape: shapeAt(place),
    own,
  }));
  const visibility = useVisibility(
    "hide",
    curves.map(({ id }) => id),
  );
  const shown = curves.filter(({ id }) => visibility.shows(id));
  const visible = frontier.filter((leader) => visibility.shows(seriesOf(leader)));
  const plot = useMemo(
    (): Plot => ({
      series: [
        { id: "", color: "--frontier", dash: [], width: 6, inert: true, points: visible.map(pointOf) },
        ...shown.map(({ own, ...look }) => ({ ...look, points: own.map(pointOf), pointLabels: own.map(loadTag) })),
      ],
      x: { title: interactivityTitle(best.interactivity_basis) },
      y: { title: throughputTitle(perGpu) },
    }),
    [best, JSON.stringify(shown.map(({ id }) => id))],
  );
  const span = (leaders: Leader[], figure: (leader: Leader) => string) =>
    distinct([leaders[0], leaders.at(-1)].flatMap((leader) => (leader ? [figure(leader)] : []))).join(" – ");
  const csv = () => [
    ["point_id", "curve", "load", "interactivity_tokens_per_s", `total_tokens_per_s${perGpu ? "_per_gpu" : ""}`],
    ...visible.map((leader) => [leader.point_id, leader.curve_label, loadTag(leader), ...pointOf(leader)]),
  ];
  const title = t("What is best?", "哪个最好？");
  const caption = t(
    `${best.study}. The valid, official points that no other beats on both throughput and speed per user.`,
    `${toldLabel(best.study)}。在吞吐量与每用户速度上均未被其他点同时超越的有效正式数据点。`,
  );
  return (
    <ChartPanel
      title={title}
      caption={caption}
      csv={csv}
      json={() => ask(targetOf("/frontier/history", { study: best.study }))}
    >
      <Legend entries={curves} visibility={visibility} />
      <XyChart
        plot={plot}
        label={title}
        subject={best.study}
        short
        card={({ series, index }) => {
          const leader = curves.find(({ id }) => id === series)?.own[index];
          return leader && leaderCard(leader, perGpu);
        }}
      />
      <table class="leaders">
        <thead>
          <tr>
            <th>{t("Best setup", "最佳配置")}</th>
            <th class="figure">{perUser}</th>
            <th class="figure">{throughputUnit(perGpu)}</th>
          </tr>
        </thead>
        <tbody>
          {stretchesOf(frontier).map((leaders) => {
            const [first] = leaders;
            const look = curves.find(({ id }) => id === seriesOf(first));
            return (
              <tr>
                <td>
                  {look && <Swatch color={look.color} shape={look.shape} />}{" "}
                  <ViewLink view="point" with={{ point: String(first.point_id) }}>
                    {first.curve_label}
                  </ViewLink>{" "}
                  <small>{span(leaders, loadTag)}</small>
                </td>
                <td class="figure">{span(leaders, (leader) => formatFigure(leader.interactivity_tokens_per_s))}</td>
                <td class="figure">{span(leaders, (leader) => formatFigure(leader.throughput_tokens_per_s))}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <p class="onward">
        <ViewLink view="frontier" with={{ study: best.study }}>
          {t("Every curve, with cost and power", "全部曲线、成本与功耗")}
        </ViewLink>
        <ViewLink view="profit" with={{ study: best.study }}>
          {t("What it earns", "能赚多少")}
        </ViewLink>
        <ViewLink view="first-token" with={{ study: best.study }}>
          {t("Under a first-token limit", "首 token 限制下的选择")}
        </ViewLink>
      </p>
    </ChartPanel>
  );
}
