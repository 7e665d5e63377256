#include "matrix/benchmark.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "load/repeats.hpp"
#include "matrix/matrix.hpp"

namespace wattmark::matrix {
namespace {

constexpr Limits token_limits{1, workload::max_prompt_tokens};
constexpr Limits share_limits{0, 1};
constexpr Limits seconds_limits{0, 1e7};
constexpr Limits positive_limits{1e-6, 1e7};
constexpr Limits count_limits{1, 1e9};
constexpr double open_loop_duration_s = 30;

enum class BenchmarkKind { random, trace, aiperf_agentic };

// One axis of a case's points. An axis that is not given has the single value "none".
template <class Number, class Convert>
std::vector<std::optional<Number>> read_axis(const std::optional<Value>& given, Convert convert) {
  if (!given) return {std::nullopt};
  std::vector<std::optional<Number>> values;
  std::set<std::optional<Number>> seen;
  for (const Value& item : given->items()) {
    if (!seen.insert(values.emplace_back(convert(item))).second) {
      throw InputError(item.where(), fmt::format("'{}' lists {} twice", item.key(), item.node().text),
                       "keep one");
    }
  }
  if (values.empty()) throw given->refusal("list at least one value");
  return values;
}

auto read_whole_axis(const std::optional<Value>& given, Limits limits) {
  return read_axis<std::uint32_t>(
      given, [&](const Value& item) { return static_cast<std::uint32_t>(item.whole_number(limits)); });
}

std::optional<double> read_rate(const Value& rate) {
  const std::string word = lowered(rate.text());
  return word == "inf" || word == ".inf" ? std::nullopt : std::optional(rate.number(positive_limits));
}

// ATOM's ratio r draws from [rL, L].
std::optional<workload::Lengths> lengths_up_to(std::optional<std::uint32_t> tokens, double range_ratio) {
  if (!tokens) return std::nullopt;
  return workload::Lengths{*tokens, std::max(1U, static_cast<std::uint32_t>(*tokens * range_ratio)), *tokens};
}

void read_requests(const Block& benchmark, load::Plan& plan) {
  benchmark.choose("endpoint_type", plan.workload.endpoint, {"chat", "completions"});
  benchmark.read("streaming", plan.target.stream);
  benchmark.read("ignore_eos", plan.target.ignore_eos);
  benchmark.read("max_tokens_field", plan.target.max_tokens_field);
  benchmark.read("request_timeout", plan.target.request_timeout_s, positive_limits);
  benchmark.read("max_total_tokens", plan.max_total_tokens, {1, 1e15});
  benchmark.read("client_threads", plan.threads, {1, 256});
  if (const auto tokenizer = benchmark.get("tokenizer")) plan.tokenizer = tokenizer->path();
  if (const auto omitted = benchmark.get("omit_fields")) {
    for (const Value& field : omitted->items()) plan.target.omitted_fields.push_back(field.text());
  }
  for (const Value& field : benchmark.block("extra_body").all()) {
    if (field.node().kind == yaml::Kind::null) continue;
    plan.target.extra_body[field.key()] = field.as_json();
    if (is_secret_name(field.key())) benchmark.reading().secrets().add(field.node().text);
  }
}

void read_conversations(const Block& synthetic, workload::Spec& spec) {
  synthetic.read("prefix_tokens", spec.prefix_tokens, {0, token_limits.max});
  synthetic.only_if(spec.prefix_tokens > 0, "it needs 'prefix_tokens'")
      .read("prefix_pool", spec.prefix_pool, count_limits);
  synthetic.read("turns", spec.turns, {1, 1e4});
  synthetic.only_if(spec.turns > 1, "it needs 'turns' above 1")
      .read("turn_delay", spec.turn_delay_s, seconds_limits);
}

void read_replay(const Block& replay, load::Plan& plan) {
  auto& spec = plan.workload;
  if (const auto trace = replay.get("trace")) spec.file = trace->path();
  replay.choose("trace_format", spec.format, {"detect", "mooncake", "weka", "prompts", "sharegpt"});
  replay.read("num_dataset_entries", spec.max_entries, count_limits);
  replay.read("max_context_length", spec.max_context_tokens, token_limits);
  replay.read("trace_idle_gap_cap_seconds", spec.idle_gap_cap_s, seconds_limits);
  replay.read("trajectory_start_min_ratio", spec.start_min_ratio, share_limits);
  replay.read("trajectory_start_max_ratio", spec.start_max_ratio, share_limits);
  replay.read("warmup_requests_per_lane", spec.warm_up_turns_per_lane, {0, 1e6});
  replay.read("fixed_schedule", plan.pacing.fixed_schedule);
  replay.only_if(plan.pacing.fixed_schedule, "it needs 'fixed_schedule'")
      .read("speedup", plan.pacing.speedup, positive_limits);
}

// What ATOM's agentic cases say beyond the replay itself.
void read_agentic(const Block& settings, Case& resolved) {
  const Block benchmark = settings.block("benchmark");
  const auto record = [&](const Block& block, const char* key) {
    if (const auto value = block.get(key)) resolved.recorded[key] = value->as_json();
  };
  // The traces decide the lengths.
  for (const char* key : {"isl", "osl"}) record(settings, key);
  for (const char* key :
       {"scenario", "public_dataset", "slice_duration", "aiperf_commit",
        "dataset_weka_live_assistant_responses", "cancel_drain_timeout", "http_tcp_user_timeout",
        "dataset_configuration_timeout", "service_profile_configure_timeout"}) {
    record(benchmark, key);
  }
  // Only the server knows its template, so lengths that include it come from the server's counts.
  if (benchmark.boolean("apply_chat_template") == true) resolved.plan.calibrate = true;
}

void read_pacing(const Block& benchmark, bool open_loop, load::Plan& plan) {
  const Block arrivals = benchmark.only_if(open_loop, "it needs a 'request_rate'");
  arrivals.choose("arrival_pattern", plan.pacing.arrivals, {"poisson", "constant", "gamma"});
  arrivals.only_if(plan.pacing.arrivals == load::Arrivals::gamma, "it needs 'arrival_pattern: gamma'")
      .read("burstiness", plan.pacing.gamma_shape, positive_limits);
  benchmark.read("ramp_duration", plan.pacing.ramp_s, seconds_limits);
  benchmark.read("benchmark_grace_period", plan.grace_s, seconds_limits);
  benchmark.read("warmup_grace_period", plan.warm_up_grace_s, seconds_limits);
}

void read_judging(const Block& benchmark, load::Plan& plan) {
  benchmark.read("failed_request_threshold", plan.max_failure_share, share_limits);
  const Block goodput = benchmark.block("goodput");
  goodput.read("ttft_ms", plan.goodput.ttft_ms, positive_limits);
  goodput.read("tpot_ms", plan.goodput.tpot_ms, positive_limits);
  goodput.read("e2e_ms", plan.goodput.e2e_ms, positive_limits);

  if (const auto urls = benchmark.get("server_metrics_urls")) {
    for (const Value& url : urls->items()) plan.metrics_urls.push_back(url.text());
  }
  plan.discover_metrics = plan.metrics_urls.empty();
  benchmark.read("server_metrics", plan.discover_metrics);
}

// How long each point runs. What the file leaves out follows from the point's concurrency.
class Extents {
 public:
  Extents(const Block& benchmark, bool has_concurrency, bool synthetic) : synthetic_(synthetic) {
    benchmark.read("request_count", measured_.requests, count_limits);
    benchmark.read("benchmark_duration", measured_.duration_s, positive_limits);
    benchmark.read("warmup_request_count", warm_up_.requests, {0, count_limits.max});
    benchmark.read("warmup_duration", warm_up_.duration_s, positive_limits);
    benchmark
        .only_if(
            synthetic && has_concurrency && !measured_.any(),
            "it is for synthetic prompts with a 'concurrency' and no 'request_count' or 'benchmark_duration'")
        .read("num_prompts_multiplier", multiplier_, {1, 1e6});
  }

  load::Extent measured(std::optional<std::uint64_t> concurrency) const {
    if (measured_.any() || !synthetic_) return measured_;
    if (!concurrency) return {.duration_s = open_loop_duration_s};
    return {.requests = *concurrency * multiplier_};
  }

  load::Extent warm_up(std::optional<std::uint64_t> concurrency) const {
    if (warm_up_.requests == 0U) return {};
    if (warm_up_.any() || !synthetic_) return warm_up_;
    return {.requests = 2 * concurrency.value_or(1)};
  }

  // What a search is given, as it sizes the rest itself.
  const load::Extent& given_measured() const { return measured_; }
  const load::Extent& given_warm_up() const { return warm_up_; }

 private:
  bool synthetic_;
  load::Extent measured_, warm_up_;
  std::uint64_t multiplier_ = 10;
};

BenchmarkKind read_kind(const Block& benchmark) {
  auto kind = BenchmarkKind::random;
  if (benchmark.get("kind")) {
    benchmark.choose("kind", kind, {"random", "trace", "aiperf_agentic"});
  } else if (benchmark.get("trace")) {
    kind = BenchmarkKind::trace;
  }
  return kind;
}

void require_workload(Reading& reading, Case& resolved, bool synthetic) {
  const auto require = [&](bool present, std::string_view key, std::string remedy) {
    if (!present) reading.defer(case_error(resolved, fmt::format("has no '{}'", key), std::move(remedy)));
  };
  const load::Plan& plan = resolved.plan;
  require(!synthetic || resolved.levels.front().input, "isl",
          "add input lengths such as 'isl: [128]', or a 'benchmark.trace'");
  require(!synthetic || plan.workload.output, "osl", "add an output length such as 'osl: 64'");
  const bool has_prompts = synthetic || !plan.workload.file.empty();
  const bool names_traces =
      resolved.recorded.contains("public_dataset") || resolved.recorded.contains("scenario");
  require(has_prompts || names_traces, "benchmark.trace", "add the path of the file to replay");
  if (!has_prompts) {
    resolved.refusal = case_error(resolved, "replays traces that wattmark does not download",
                                  "give their file or folder as --trace, or as 'benchmark.trace'");
  }
  const auto is_paced = [](const Level& level) { return level.concurrency || level.requests_per_s; };
  require(resolved.search || plan.pacing.fixed_schedule || std::ranges::all_of(resolved.levels, is_paced),
          "concurrency", "add 'concurrency: [1, 2, 4]', or a finite 'benchmark.request_rate'");
}

}  // namespace

void read_benchmark(const Block& settings, const Overrides& overrides, Case& resolved) {
  const Block benchmark = settings.block("benchmark");
  const BenchmarkKind kind = read_kind(benchmark);
  const bool synthetic = kind == BenchmarkKind::random;
  const char* replays = "the case replays a trace";

  const auto isls = read_whole_axis(settings.only_if(synthetic, replays).get("isl"), token_limits);
  resolved.search = read_search(settings);
  const Block listed =
      settings.only_if(!resolved.search, "the case has a 'search', which picks its own loads");
  const auto concurrencies = read_whole_axis(listed.get("concurrency"), {1, 1e6});
  const auto rates = read_axis<double>(listed.block("benchmark").get("request_rate"), read_rate);
  listed.read("repeats", resolved.repeats, {1, load::max_repeats});
  if (isls.size() * concurrencies.size() * rates.size() > max_points / resolved.repeats) {
    throw InputError(resolved.where, fmt::format("the case has more than the limit of {} points", max_points),
                     "shorten its lists");
  }
  double range_ratio = 1;
  benchmark.only_if(synthetic, replays).read("random_range_ratio", range_ratio, share_limits);
  std::optional<std::uint32_t> osl;
  const bool agentic = kind == BenchmarkKind::aiperf_agentic;
  if (!agentic) settings.read("osl", osl, token_limits);

  load::Plan& plan = resolved.plan;
  plan.workload.output = lengths_up_to(osl, range_ratio);
  if (agentic) plan.workload.format = workload::FileFormat::weka;
  // As ATOM's own client does. A chat template would add tokens that its figures do not have.
  if (synthetic && equal_ignoring_case(resolved.deployment.engine, "atom"))
    plan.workload.endpoint = workload::Endpoint::completions;
  read_requests(benchmark, plan);
  read_conversations(benchmark.only_if(synthetic, replays), plan.workload);
  read_replay(benchmark.only_if(!synthetic, "the case sends synthetic prompts, not a trace"), plan);
  read_agentic(settings.only_if(agentic, "it is for kind aiperf_agentic"), resolved);
  if (!synthetic && !overrides.trace.empty()) plan.workload.file = overrides.trace;
  read_pacing(benchmark, rates.size() > 1 || rates.front() || (resolved.search && resolved.search->is_open()),
              plan);
  read_judging(benchmark, plan);
  benchmark.read("seed", resolved.seed, {0, 9e15});

  const Extents extents(benchmark, concurrencies.front().has_value(), synthetic);
  for (const auto& isl : isls) {
    for (const auto& concurrency : concurrencies) {
      for (const auto& rate : rates) {
        Level level{lengths_up_to(isl, range_ratio), concurrency, rate};
        level.warm_up = resolved.search ? extents.given_warm_up() : extents.warm_up(concurrency);
        level.extent = resolved.search ? extents.given_measured() : extents.measured(concurrency);
        if (overrides.duration_s) level.extent = {.duration_s = overrides.duration_s};
        resolved.levels.push_back(level);
      }
    }
  }
  require_workload(settings.reading(), resolved, synthetic);
}

}  // namespace wattmark::matrix
