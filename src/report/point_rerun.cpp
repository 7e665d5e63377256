#include "report/point_rerun.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "load/plan.hpp"
#include "planning/likeness.hpp"
#include "report/json_path.hpp"

namespace wattmark::report {
namespace {

struct PlanFlag {
  const char *path, *flag;
};

// Each takes its key's value. Left out where that is the default.
constexpr PlanFlag valued_plan_flags[] = {{"workload.endpoint", "--endpoint-type"},
                                          {"target.path", "--endpoint"},
                                          {"workload.file", "--trace"},
                                          {"workload.format", "--trace-format"},
                                          {"workload.max_entries", "--trace-entries"},
                                          {"workload.max_context_tokens", "--max-context-length"},
                                          {"workload.max_turns", "--max-turns"},
                                          {"workload.idle_gap_cap_s", "--idle-gap-cap"},
                                          {"workload.mooncake_block_tokens", "--block-tokens"},
                                          {"workload.cache_bust", "--cache-bust"},
                                          {"workload.start_min_ratio", "--start-min-ratio"},
                                          {"workload.start_max_ratio", "--start-max-ratio"},
                                          {"workload.warm_up_turns_per_lane", "--warmup-turns"},
                                          {"workload.prefix_tokens", "--prefix-tokens"},
                                          {"workload.prefix_pool", "--prefix-pool"},
                                          {"workload.turns", "--turns"},
                                          {"workload.turn_delay_s", "--turn-delay"},
                                          {"tokenizer", "--tokenizer"},
                                          {"pacing.concurrency", "--concurrency"},
                                          {"pacing.requests_per_s", "--request-rate"},
                                          {"pacing.speedup", "--speedup"},
                                          {"pacing.ramp_s", "--ramp"},
                                          {"pacing.max_in_flight", "--max-in-flight"},
                                          {"extent.requests", "--request-count"},
                                          {"extent.conversations", "--conversation-count"},
                                          {"extent.duration_s", "--duration"},
                                          {"grace_s", "--grace-period"},
                                          {"warm_up.requests", "--warmup-request-count"},
                                          {"warm_up.duration_s", "--warmup-duration"},
                                          {"max_total_tokens", "--max-total-tokens"},
                                          {"target.request_timeout_s", "--request-timeout"},
                                          {"target.max_tokens_field", "--max-tokens-field"},
                                          {"target.extra_body", "--extra-body"},
                                          {"max_failure_share", "--max-failure-share"},
                                          {"metrics_interval_s", "--metrics-interval"},
                                          {"threads", "--threads"}};
constexpr PlanFlag plan_switches[] = {{"target.stream", "--no-stream"},
                                      {"target.ignore_eos", "--no-ignore-eos"},
                                      {"pacing.fixed_schedule", "--fixed-schedule"},
                                      {"count_with_tokenizer", "--count-with-tokenizer"},
                                      {"discover_metrics", "--no-server-metrics"}};
constexpr const char* keys_without_flag[] = {"workload.turns_deviation", "workload.turn_delay_deviation_s",
                                             "warm_up.conversations", "warm_up_grace_s",
                                             "goodput.min_tokens_per_s_per_user"};

const json::object& usual_load_plan() {
  static const json::object usual =
      load::to_json(load::Plan{.target = {.url = "http://127.0.0.1"}, .discover_metrics = true});
  return usual;
}

class LoadCommand {
 public:
  explicit LoadCommand(const json::object& plan) : plan_(plan) {}

  std::string text(std::string_view path) const { return text_at(plan_, path); }
  bool is_set(std::string_view path) const {
    return !text(path).empty() && text(path) != text_at(usual_load_plan(), path);
  }

  void add(const std::string& flag, const std::string& value) {
    if (value.empty()) return;
    if (value.starts_with('-')) return argv.push_back(flag + "=" + value);
    argv.insert(argv.end(), {flag, value});
  }

  void add_lengths(const std::string& flag, const std::string& path) {
    const std::string mean = text(path + ".mean");
    add(flag, mean);
    const bool normal = parse_double(text(path + ".deviation")) > 0.0;
    for (const std::string end : {"min", "max"}) {
      const std::string value = text(fmt::format("{}.{}", path, end));
      if (normal || value != mean) add(fmt::format("{}-{}", flag, end), value);
    }
    if (normal) add(flag + "-stddev", text(path + ".deviation"));
  }

  void add_plan() {
    add("--url", text("target.url"));
    add("--model", text("target.model"));
    add_lengths("--isl", "workload.input");
    add_lengths("--osl", "workload.output");
    for (const auto& [path, flag] : valued_plan_flags) {
      if (is_set(path)) add(flag, text(path));
    }
    for (const auto& [path, flag] : plan_switches) {
      if (is_set(path)) argv.emplace_back(flag);
    }
    if (is_set("pacing.requests_per_s") && text("pacing.arrivals") == "constant")
      add("--arrivals", "constant");
    if (is_set("pacing.requests_per_s") && text("pacing.arrivals") == "gamma")
      add("--gamma-shape", text("pacing.gamma_shape"));
    if (const bool calibrated = text("calibrate") == "true"; calibrated == is_set("tokenizer"))
      argv.emplace_back(calibrated ? "--calibrate" : "--no-calibrate");
    std::vector<std::string> limits;
    for (const std::string name : {"ttft_ms", "tpot_ms", "e2e_ms"}) {
      if (is_set("goodput." + name)) limits.push_back(name + "=" + text("goodput." + name));
    }
    add("--goodput", joined(limits, ","));
    add("--omit-field", joined(texts_at(plan_, "target.omitted_fields"), ","));
    for (const std::string& name : texts_at(plan_, "target.header_names"))
      add("--header", name + ": (hidden)");
    for (const std::string& url : texts_at(plan_, "metrics_urls")) add("--metrics-url", url);
    add("--seed", text("seed"));
  }

  void add_labels(const records::Deployment& deployment) {
    const auto count = [](std::optional<std::uint32_t> gpus) { return gpus ? std::to_string(*gpus) : ""; };
    add("--hardware", deployment.hardware);
    add("--engine", deployment.engine);
    add("--precision", deployment.precision);
    if (deployment.prefill_gpus && deployment.decode_gpus &&
        *deployment.prefill_gpus + *deployment.decode_gpus == deployment.gpus) {
      add("--prefill-gpus", count(deployment.prefill_gpus));
      add("--decode-gpus", count(deployment.decode_gpus));
    } else {
      add("--gpus", count(deployment.gpus));
    }
    for (const auto& [name, value] : deployment.settings) add("--setting", fmt::format("{}={}", name, value));
  }

  // False if the logs do not say enough to read the same sensors again.
  bool add_meter(std::span<const records::TelemetryLog> logs) {
    std::map<std::string, std::vector<std::string>> by_role;
    std::vector<std::string> collectors;
    for (const records::TelemetryLog& log : logs) {
      bool metered = false;
      for (const records::DeviceLog& device : log.devices) {
        if (device.kind != "gpu" || device.role.empty()) continue;
        by_role[device.role].push_back(device.id.substr(device.id.rfind('/') + 1));
        metered = true;
      }
      if (metered) collectors.push_back(log.collector);
    }
    if (collectors.size() != 1 || collectors.front().find("exporter") != std::string::npos) return false;
    for (const auto& [role, gpus] : by_role)
      add(role == "agg" ? "--power-gpus" : fmt::format("--power-{}-gpus", role), joined(gpus, ","));
    add("--power-collector", collectors.front());
    return true;
  }

  std::vector<std::string> argv{"wattmark", "load"};

 private:
  const json::object& plan_;
};

// The whole case, since its servers' flags may follow from the list of its loads.
void add_case_command(const records::Point& point, Rerun& rerun) {
  const json::object& plan = point.plan;
  const std::string file = text_at(plan, "case.invocation.matrix");
  if (file.empty()) rerun.caveats.emplace_back("matrix_unknown");
  rerun.matrix_sha256 = text_at(plan, "case.invocation.matrix_sha256");
  std::vector<std::string>& argv = rerun.run_argv;
  argv = {"wattmark", "run",          file.empty() ? "MATRIX" : file, "--suite", text_at(plan, "case.suite"),
          "--case",   point.case_name};
  for (std::string& word : texts_at(plan, "case.invocation.flags")) argv.push_back(std::move(word));

  // A case adds each input length but the first to its seed.
  const std::vector<std::string> lengths = texts_at(plan, "case.isl");
  const std::string length = text_at(plan, "workload.input.mean");
  const std::int64_t offset =
      lengths.empty() || length == lengths.front() ? 0 : parse_integer(length).value_or(0);
  const std::int64_t seed = parse_integer(text_at(plan, "seed")).value_or(-1) - offset;
  constexpr std::int64_t largest_matrix_seed = 9'000'000'000'000'000;
  if (seed < 0 || seed > largest_matrix_seed) {
    rerun.caveats.emplace_back("seed_too_large");
    return;
  }
  const std::string assignment = fmt::format("benchmark.seed={}", seed);
  if (std::ranges::find(argv, assignment) == argv.end()) argv.insert(argv.end(), {"--set", assignment});
}

}  // namespace

std::optional<Rerun> rerun_of(const records::Point& point, std::span<const records::TelemetryLog> logs) {
  LoadCommand command(point.plan);
  if (planning::is_imported(point) || command.text("target.url").empty()) return std::nullopt;
  Rerun rerun;
  command.add_plan();
  command.add_labels(point.deployment);
  if (point.summary.power && !command.add_meter(logs)) rerun.caveats.emplace_back("power_source");
  for (const char* path : keys_without_flag) {
    if (command.is_set(path)) rerun.without_flag.emplace_back(path);
  }
  rerun.load_argv = std::move(command.argv);
  if (point.plan.contains("case")) add_case_command(point, rerun);

  bool hides = false;
  for (std::vector<std::string>* argv : {&rerun.load_argv, &rerun.run_argv}) {
    if (argv->empty()) continue;
    for (const auto& [key, value] : point.tags)
      argv->insert(argv->end(), {"--tag", fmt::format("{}={}", key, value)});
    for (const std::string& word : *argv)
      hides |= word.find("(hidden)") != std::string::npos || word.find("***") != std::string::npos;
  }
  if (hides) rerun.caveats.emplace_back("hidden_values");
  return rerun;
}

json::object to_json(const Rerun& rerun) {
  json::object out;
  out["load_argv"] = text_list(rerun.load_argv);
  out["run_argv"] = rerun.run_argv.empty() ? json::value() : json::value(text_list(rerun.run_argv));
  out["matrix_sha256"] = text_or_null(rerun.matrix_sha256);
  out["caveats"] = text_list(rerun.caveats);
  out["without_flag"] = text_list(rerun.without_flag);
  return out;
}

}  // namespace wattmark::report
