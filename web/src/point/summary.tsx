import { useRunName } from "../runs/use-run-name";
import { definitionOf } from "../study/interactivity";
import { formatCount, formatFigure } from "../ui/format";
import { t } from "../ui/language";
import { Facts, Panel, Tile } from "../ui/layout";
import { OutsideLink, ViewLink } from "../ui/link";
import { latencies, type Latency, type Point, type PointPage } from "./answer";
import { Power } from "./power";
import { RerunPanel } from "./rerun";
import { Trust } from "./trust";
import { latencyNames, withUnit } from "./words";

function Headlines({ page: { point, power } }: { page: PointPage }) {
  const perGpu = point.total_tokens_per_s_per_gpu !== null;
  const { gpu_measured: measured, percent_of_tdp: ofTdp, unvalidated } = power.boundaries;
  const median = point.ttft_ms?.p50 ?? null;
  return (
    <div class="tiles">
      <Tile
        label={t("Throughput", "吞吐量")}
        value={formatFigure(perGpu ? point.total_tokens_per_s_per_gpu : point.total_tokens_per_s)}
        unit={perGpu ? "tok/s/GPU" : "tok/s"}
        detail={t("input and output", "输入加输出")}
      />
      <Tile
        label={t("Interactivity", "交互性")}
        value={formatFigure(point.interactivity_tokens_per_s)}
        unit={t("tok/s/user", "tok/s/用户")}
        detail={definitionOf(point.interactivity_basis)}
      />
      <Tile
        label={latencyNames.ttft_ms}
        value={formatFigure(median ?? point.ttft_ms?.mean)}
        unit="ms"
        detail={median === null ? t("mean", "均值") : t("median", "中位数")}
      />
      <Tile
        label={t("Measured power", "实测功率")}
        value={formatFigure(measured.w_per_gpu)}
        unit="W/GPU"
        detail={[
          ofTdp !== null && t(`${formatFigure(ofTdp)}% of TDP`, `TDP 的 ${formatFigure(ofTdp)}%`),
          unvalidated && t("unvalidated", "未经验证"),
        ]
          .filter((part) => part !== false)
          .join(", ")}
      />
    </div>
  );
}

function Latencies({ page: { point, has_requests } }: { page: PointPage }) {
  const p99 = (latency: Latency) => {
    const shown = formatFigure(point[latency]?.p99);
    if (!has_requests || typeof point[latency]?.p99 !== "number") return shown;
    return (
      <ViewLink view="point" keep with={{ tab: "requests", latency }}>
        {shown}
      </ViewLink>
    );
  };
  return (
    <div class="scroller" role="group" aria-label={t("Latency", "延迟")} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <th>ms</th>
            {[t("Mean", "均值"), "p50", "p90", "p99", t("Samples", "样本数")].map((title) => (
              <th class="figure">{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {latencies.map((latency) => (
            <tr data-row={latency}>
              <th scope="row" class="prose">
                {latencyNames[latency]}
              </th>
              {(["mean", "p50", "p90"] as const).map((statistic) => (
                <td class="figure">{formatFigure(point[latency]?.[statistic])}</td>
              ))}
              <td class="figure" data-column="p99">
                {p99(latency)}
              </td>
              <td class="figure">{formatCount(point[latency]?.count)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Rates({ point }: { point: Point }) {
  const rate = (kind: "input" | "output" | "total") => {
    const perGpu = point[`${kind}_tokens_per_s_per_gpu`];
    const whole = withUnit(point[`${kind}_tokens_per_s`], "tok/s");
    return perGpu === null ? whole : `${whole} · ${withUnit(perGpu, "tok/s/GPU")}`;
  };
  const { input_tokens_per_s_per_prefill_gpu: prefill, output_tokens_per_s_per_decode_gpu: decode } = point;
  return (
    <Facts
      facts={[
        [t("Input", "输入"), rate("input")],
        [t("Output", "输出"), rate("output")],
        [t("Total", "合计"), rate("total")],
        prefill !== undefined && [t("Input per prefill GPU", "每个预填充 GPU 的输入"), withUnit(prefill, "tok/s")],
        decode !== undefined && [t("Output per decode GPU", "每个解码 GPU 的输出"), withUnit(decode, "tok/s")],
        [t("Requests", "请求"), withUnit(point.requests_per_s, "req/s")],
        [t("Duration", "时长"), withUnit(point.duration_s, "s")],
      ]}
    />
  );
}

function Setup({ page: { point, origin, study } }: { page: PointPage }) {
  const runName = useRunName();
  const { run } = point;
  const settings = [...Object.entries(point.settings), ...Object.entries(point.tags)];
  const recorded = (text: string | null | undefined) => (text === "" ? null : text);
  return (
    <Panel title={t("Setup", "配置")}>
      <Facts
        facts={[
          [t("Hardware", "硬件"), point.hardware],
          ["GPU", formatCount(point.gpus)],
          [t("Layout", "并行方式"), point.layout_label],
          [t("Engine", "引擎"), point.engine],
          [t("Precision", "精度"), point.precision],
          [t("Speculation", "推测解码"), recorded(point.speculation)],
          [t("Image", "镜像"), recorded(point.image)],
          [
            t("Run", "运行"),
            run && (
              <ViewLink view="runs" with={{ run: run.id }}>
                {runName(run.id, origin.run_label ?? run.id)}
              </ViewLink>
            ),
          ],
          [t("Commit", "提交"), recorded(run?.commit?.slice(0, 12))],
          (run?.url ?? "") !== "" && ["CI", <OutsideLink url={run?.url}>{run?.url}</OutsideLink>],
          origin.slurm_job !== null && [t("Slurm job", "Slurm 作业"), origin.slurm_job],
        ]}
      />
      {settings.length > 0 && (
        <details>
          <summary>{t(`Flags and tags (${settings.length})`, `参数与标签（${settings.length}）`)}</summary>
          <Facts facts={settings.map(([name, value]) => [name, <code>{value}</code>])} />
        </details>
      )}
      {study !== null && (
        <p class="links">
          <ViewLink view="frontier" with={{ study }}>
            {t("Frontier", "前沿曲线")}
          </ViewLink>
          <ViewLink view="cache-reuse" with={{ study, point: String(point.point_id), i_prec: point.precision }}>
            {t("Cache reuse of this sweep", "此扫描的缓存复用")}
          </ViewLink>
        </p>
      )}
    </Panel>
  );
}

export function Summary({ page }: { page: PointPage }) {
  return (
    <div class="point-summary">
      <Headlines page={page} />
      <Trust page={page} />
      <div class="halves">
        <Panel title={t("Speed", "速度")}>
          <Latencies page={page} />
          {page.has_requests && <p class="caption">{t("Click a p99 for its requests.", "点击 p99 查看对应请求。")}</p>}
          <Rates point={page.point} />
        </Panel>
        <Setup page={page} />
      </div>
      <Power page={page} />
      <RerunPanel page={page} />
    </div>
  );
}
