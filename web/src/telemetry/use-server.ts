import { useAnswer } from "../data/use-answer";
import { t } from "../ui/language";
import { told } from "../ui/told";
import { useChoice } from "../ui/use-query";
import type { Series, ServerMetric, ServerMetrics } from "./answers";
import { serverQuantity } from "./words";

const idOf = ({ metric, endpoint }: ServerMetric) => `${metric} ${endpoint}`.trim();

/** The server's metrics that can be laid over a series, and the chosen one. */
export function useServer(pointId: number | undefined, series: Series) {
  const path = pointId === undefined ? null : `/telemetry/server/${pointId}`;
  const { body, error, waiting } = useAnswer<ServerMetrics>(path);
  const metrics = series.clock === "none" ? [] : (body?.metrics ?? []);
  const [id, choose] = useChoice("t_server", metrics.map(idOf), "");
  const [serverStart, seriesStart] = [body?.start_unix ?? null, series.start_unix];
  const byClock = serverStart !== null && seriesStart !== null;

  let lack: string | undefined;
  if (error) lack = t("The server's metrics could not be read: ", "无法读取服务器指标：") + told(error.problem);
  else if (body?.metrics.length === 0)
    lack = t("No server metrics were recorded with this point.", "此数据点未记录服务器指标。");
  else if (body && metrics.length === 0)
    lack = t("This log has no times to lay the server's metrics over.", "此日志没有时间，无法叠加服务器指标。");

  return {
    path,
    waiting,
    lack,
    choices: metrics.map((metric) => ({ value: idOf(metric), label: serverQuantity(metric).name })),
    id,
    choose,
    chosen: metrics.find((metric) => idOf(metric) === id),
    byClock,
    /** Where the server's t = 0 is on the series' axis. */
    offsetS: byClock ? serverStart - seriesStart : 0,
  };
}

export type Server = ReturnType<typeof useServer>;
