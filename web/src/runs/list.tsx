import { ChartPanel } from "../chart/chart-panel";
import { ask } from "../data/ask";
import { useAnswer } from "../data/use-answer";
import { Switch } from "../ui/controls";
import { counted, dash, formatCount, formatTime } from "../ui/format";
import { t } from "../ui/language";
import { Heading } from "../ui/layout";
import { OutsideLink, ViewLink } from "../ui/link";
import { Answered, Empty } from "../ui/notices";
import { csvRows, DataTable, type Column } from "../ui/table";
import { useQuery, useSwitch } from "../ui/use-query";
import type { ListedRun } from "./answer";
import { RunMarks, usualName } from "./marks";
import { useRunName } from "./use-run-name";

interface Runs {
  total: number;
  runs: ListedRun[];
}

const newestRuns = 50;

function names(key: "models" | "hardware", title: string): Column<ListedRun> {
  const few = (all: string[]) => all.slice(0, 2).join(", ") + (all.length > 2 ? ` +${all.length - 2}` : "");
  return {
    key,
    title,
    text: true,
    value: (run) => run[key].join(" ") || null,
    show: (run) => <span class="names">{few(run[key]) || dash}</span>,
  };
}

function count(key: "points" | "evaluations" | "figures" | "series" | "logs", title: string): Column<ListedRun> {
  return { key, title, value: (run) => run[key], show: (run) => formatCount(run[key]) };
}

function columnsFor(nameOf: (run: ListedRun) => string): Column<ListedRun>[] {
  return [
    {
      key: "run",
      title: t("Run", "运行"),
      text: true,
      value: (run) => run.id,
      show: (run) => (
        <span class="badges">
          <ViewLink view="runs" with={{ run: run.id }}>
            {nameOf(run)}
          </ViewLink>
          <RunMarks run={run} />
        </span>
      ),
    },
    {
      key: "date",
      title: t("Date", "日期"),
      text: true,
      value: (run) => run.date,
      show: (run) => formatTime(run.date),
    },
    names("models", t("Models", "模型")),
    names("hardware", t("Hardware", "硬件")),
    count("points", t("Points", "数据点")),
    count("evaluations", t("Scores", "评测")),
    count("figures", t("Other figures", "其他指标")),
    count("series", t("Telemetry", "遥测")),
    count("logs", t("Logs", "日志")),
    {
      key: "commit",
      title: t("Commit", "提交"),
      text: true,
      value: (run) => run.commit,
      show: (run) => (run.commit ?? "").slice(0, 7) || dash,
    },
    {
      key: "url",
      title: "CI",
      text: true,
      value: (run) => run.url,
      show: (run) => ((run.url ?? "") === "" ? dash : <OutsideLink url={run.url}>{t("Open", "打开")}</OutsideLink>),
    },
    { key: "simulated", title: "", value: (run) => run.simulated, csvOnly: true },
    { key: "unofficial", title: "", value: (run) => run.unofficial, csvOnly: true },
  ];
}

export function RunList() {
  const [query, setQuery] = useQuery();
  const [all, setAll] = useSwitch("all");
  const [withTelemetry, setWithTelemetry] = useSwitch("telemetry");
  const search = query.get("search") ?? "";
  const whole = all || withTelemetry || search !== "" || query.has("sort");
  const answer = useAnswer<Runs>("/runs", { limit: whole ? null : newestRuns });
  const runName = useRunName();
  const nameOf = (run: ListedRun) => runName(run.id, usualName(run));
  const columns = columnsFor(nameOf);
  const matches = (run: ListedRun) => {
    const text = [nameOf(run), run.id, run.date, run.commit, run.branch, ...run.models, ...run.hardware].join(" ");
    const words = search.toLowerCase().split(" ");
    return (!withTelemetry || run.series > 0) && words.every((word) => text.toLowerCase().includes(word));
  };
  const total = answer.body?.total;
  const title = t("Newest first", "按时间倒序");
  return (
    <>
      <Heading
        title={t("Runs", "运行记录")}
        subtitle={total !== undefined && t(counted(total, "run"), `共 ${formatCount(total)} 次运行`)}
      >
        <label class="field">
          <span>{t("Name, model, hardware or commit", "名称、模型、硬件或提交")}</span>
          <input
            type="search"
            value={search}
            onInput={(event) => setQuery({ search: event.currentTarget.value || null }, "replace")}
          />
        </label>
        <Switch label={t("With telemetry", "含遥测数据")} on={withTelemetry} onChange={setWithTelemetry} />
      </Heading>
      <Answered answer={answer}>
        {(body) => {
          const rows = body.runs.filter(matches);
          return (
            <ChartPanel
              title={title}
              caption={t("Each run by its latest attempt.", "每次运行只显示最近一次尝试。")}
              picture={false}
              csv={() => csvRows(columns, rows)}
              json={() => ask("/runs")}
            >
              {rows.length === 0 ? (
                <Empty>{t("No run matches.", "没有匹配的运行。")}</Empty>
              ) : (
                <DataTable label={title} columns={columns} rows={rows} rowKey={(run) => run.id} />
              )}
              {body.runs.length < body.total && (
                <p class="more-rows">
                  <button type="button" class="button" onClick={() => setAll(true)}>
                    {t("Include older runs", "包含更早的运行")}
                  </button>
                </p>
              )}
            </ChartPanel>
          );
        }}
      </Answered>
    </>
  );
}
