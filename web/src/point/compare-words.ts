import { t } from "../ui/language";

export const sectionNames = {
  flags: t("Server flags", "服务器参数"),
  image: t("Image", "镜像"),
  driver: t("Driver", "驱动"),
  deployment: t("Deployment", "部署"),
  workload: t("Workload", "工作负载"),
  load: t("Load", "负载"),
  source: t("Source", "来源"),
};

export const obstacles = {
  simulated: t("One is simulated and the other measured.", "一个是模拟数据，另一个是实测数据。"),
  model: t("The models differ.", "模型不同。"),
  workload: t("The workloads differ.", "工作负载不同。"),
  load: t("The load levels differ.", "负载水平不同。"),
  interactivity_basis: t("They define interactivity differently.", "交互性的定义不同。"),
  gpu_count: t("Only one has a GPU count.", "只有一个记录了 GPU 数量。"),
  client: t("Only one was measured by wattmark.", "只有一个由 wattmark 测得。"),
  invalid: t("At least one is invalid.", "至少有一个无效。"),
  power_schema: t("Their energy may cover different GPUs.", "两者的能耗可能涵盖不同的 GPU。"),
};

const figures: Partial<Record<string, string>> = {
  total_tokens_per_s_per_gpu: t("Total tok/s/GPU", "总 tok/s/GPU"),
  output_tokens_per_s_per_gpu: t("Output tok/s/GPU", "输出 tok/s/GPU"),
  total_tokens_per_s: t("Total tok/s", "总 tok/s"),
  output_tokens_per_s: t("Output tok/s", "输出 tok/s"),
  requests_per_s: t("Requests/s", "请求/秒"),
  interactivity_tokens_per_s: t("Interactivity, tok/s/user", "交互性，tok/s/用户"),
  "input_length.mean": t("Mean input, tokens", "平均输入 token"),
  "output_length.mean": t("Mean output, tokens", "平均输出 token"),
  "requests.failed": t("Failed requests", "失败请求"),
  failed_share: t("Share of failed requests", "失败请求占比"),
  goodput_requests_per_s: t("Goodput, requests/s", "有效吞吐，请求/秒"),
  score: t("Score", "得分"),
  "power.avg_power_w": t("Measured W/GPU", "实测 W/GPU"),
  "power.joules_per_output_token": t("J/output token", "J/输出 token"),
};

/** The rest are latencies: "ttft_ms.p99" reads "TTFT p99, ms". */
export function figureName(key: string): string {
  const [latency = "", statistic = ""] = key.split("_ms.");
  return figures[key] ?? `${latency.toUpperCase()} ${statistic === "mean" ? t("mean", "均值") : statistic}, ms`;
}
