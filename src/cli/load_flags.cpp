#include "cli/load_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "cli/flag_values.hpp"
#include "cli/label_flags.hpp"

namespace wattmark::cli {
namespace {

constexpr Range token_range{1, workload::max_prompt_tokens};
constexpr Range seconds_range{0, 1e8};
constexpr Range above_zero{1e-6, 1e8};
constexpr Range lane_range{1, load::max_concurrency};

void take_goodput_limits(std::string given, load::GoodputLimits& limits) {
  const std::map<std::string, std::optional<double>*, std::less<>> known{
      {"ttft_ms", &limits.ttft_ms}, {"tpot_ms", &limits.tpot_ms}, {"e2e_ms", &limits.e2e_ms}};
  std::ranges::replace(given, ',', ' ');
  for (const auto limit : split(given, ' ')) {
    if (limit.empty()) continue;
    const auto mark = std::min(limit.find_first_of("=:"), limit.size() - 1);
    const std::string name = lowered(limit.substr(0, mark));
    const auto found = known.find(name.ends_with("_ms") ? name : name + "_ms");
    const auto value = parse_double(limit.substr(mark + 1));
    if (found == known.end() || !value || *value < 0) {
      throw InputError(fmt::format("--goodput cannot be '{}'", printable(limit, 40)),
                       "give limits such as ttft_ms=500,tpot_ms=50,e2e_ms=10000");
    }
    *found->second = value;
  }
}

void refuse_file_flags(const workload::Spec& spec) {
  const workload::Spec usual;
  const std::initializer_list<std::pair<const char*, bool>> flags{
      {"--trace-format", spec.format != usual.format},
      {"--trace-entries", spec.max_entries.has_value()},
      {"--max-context-length", spec.max_context_tokens.has_value()},
      {"--max-turns", spec.max_turns.has_value()},
      {"--idle-gap-cap", spec.idle_gap_cap_s.has_value()},
      {"--block-tokens", spec.mooncake_block_tokens != usual.mooncake_block_tokens},
      {"--cache-bust", spec.cache_bust != usual.cache_bust},
      {"--start-min-ratio", spec.start_min_ratio != usual.start_min_ratio},
      {"--start-max-ratio", spec.start_max_ratio != usual.start_max_ratio},
      {"--warmup-turns", spec.warm_up_turns_per_lane != usual.warm_up_turns_per_lane}};
  for (const auto& [flag, given] : flags) {
    if (!given) continue;
    throw InputError(fmt::format("{} applies to a file, not to synthetic prompts", flag),
                     "leave it out, or give --trace FILE");
  }
}

}  // namespace

void LoadFlags::declare(Command& command, const std::string& length_heading) {
  declare_server(command);
  declare_synthetic(command);
  declare_files(command);
  declare_pacing(command);
  command.section(length_heading);
  declare_extent(command);
  declare_figures(command);
  declare_labels(command);
}

void LoadFlags::declare_server(Command& command) {
  load::Target& target = plan_.target;
  command.section("Server");
  command.text("--url", target.url, "URL", "An OpenAI-compatible server, with or without /v1");
  command.text("--model", target.model, "NAME", "Model to ask for (default: the server's first)");
  command.choice("--endpoint-type", plan_.workload.endpoint,
                 {{"chat", workload::Endpoint::chat}, {"completions", workload::Endpoint::completions}},
                 "API to use");
  command.text("--endpoint", target.path, "PATH", "Replaces that API's usual path");
  command.option("--api-key", "KEY", "Bearer key (default: OPENAI_API_KEY)",
                 [this](const std::string& key) { api_key_ = key; });
  command.option("-H,--header", "'NAME: VALUE'", "Header for every request; repeat for more",
                 [&target](const std::string& given) { target.headers.push_back(net::parse_header(given)); });
  command.text("--ca-file", target.ca_file, "FILE", "Trust these certificates instead of the system's");
  command.number("--request-timeout", target.request_timeout_s, above_zero, "Seconds until a request fails");
  command.flag("--stream,!--no-stream", target.stream, "Stream the replies (default), or take them whole");
  command.flag("--ignore-eos,!--no-ignore-eos", target.ignore_eos,
               "Ask for replies of the full length (default), or not");
  command.text("--max-tokens-field", target.max_tokens_field, "NAME", "Body field that caps a reply");
  command.option("--extra-body", "NAME=VALUE",
                 "Add or replace a body field, or give a JSON object; repeat for more",
                 [&target](const std::string& given) { take_body_fields(given, target.extra_body); });
  command.option("--omit-field", "NAME", "Leave a body field out; repeat for more",
                 [&target](const std::string& given) {
                   for (const auto name : split(given, ','))
                     target.omitted_fields.emplace_back(trimmed(name));
                 });
}

void LoadFlags::declare_synthetic(Command& command) {
  workload::Spec& spec = plan_.workload;
  command.section("Synthetic prompts");
  for (const auto& [flag, what, given] :
       {std::tuple{std::string("--isl"), "Input", &input_}, {"--osl", "Output", &output_}}) {
    command.number(flag, given->mean, token_range, fmt::format("{} tokens per request", what));
    command.number(flag + "-min", given->min, token_range, "Draw lengths evenly from here...");
    command.number(flag + "-max", given->max, token_range, "...to here; either end defaults to " + flag);
    command.number(flag + "-stddev", given->deviation, {0, token_range.max}, "Or draw them normally");
  }
  command.number("--prefix-tokens", spec.prefix_tokens, {0, token_range.max},
                 "Shared prefix, on top of --isl");
  command.number("--prefix-pool", spec.prefix_pool, {1}, "Different shared prefixes");
  command.number("--turns", spec.turns, {1}, "Turns per conversation, each carrying the history");
  command.number("--turn-delay", spec.turn_delay_s, seconds_range, "Seconds from a reply to the next turn");
  command.text("--tokenizer", plan_.tokenizer, "NAME",
               "File, folder or hub name; makes prompt lengths exact");
  command.flag("--calibrate,!--no-calibrate",
               "Size prompts by the server's own counts (default without a tokenizer)",
               [this](bool on) { plan_.calibrate = on; });
  command.number("--seed", seed_, {0, 0x1p53}, "Repeats a run's prompts and arrivals (default: fresh)");
}

void LoadFlags::declare_files(Command& command) {
  using workload::CacheBust;
  using workload::FileFormat;
  workload::Spec& spec = plan_.workload;
  command.section("Traces and your own prompts");
  command.text("--trace,--prompts", spec.file, "PATH",
               "Mooncake or Weka trace, folder of Weka traces, JSONL or ShareGPT");
  command.choice("--trace-format", spec.format,
                 {{"auto", FileFormat::detect},
                  {"mooncake", FileFormat::mooncake},
                  {"weka", FileFormat::weka},
                  {"prompts", FileFormat::prompts},
                  {"sharegpt", FileFormat::sharegpt}},
                 "The file's format");
  command.number("--trace-entries", spec.max_entries, {1}, "Read only the first rows or traces");
  command.number("--max-context-length", spec.max_context_tokens, {1},
                 "Drop conversations that need more tokens");
  command.number("--max-turns", spec.max_turns, {1}, "Cut conversations short");
  command.number("--idle-gap-cap", spec.idle_gap_cap_s, seconds_range,
                 "Shorten longer pauses to this many seconds");
  command.number("--block-tokens", spec.mooncake_block_tokens, token_range, "Tokens per Mooncake hash id");
  command.choice(
      "--cache-bust", spec.cache_bust,
      {{"repeats", CacheBust::repeats}, {"always", CacheBust::always}, {"never", CacheBust::never}},
      "When your prompts get a marker that no cache has seen");
  command.number("--start-min-ratio", spec.start_min_ratio, {0, 1},
                 "An agentic lane joins its first trace between here...");
  command.number("--start-max-ratio", spec.start_max_ratio, {0, 1}, "...and here");
  command.number("--warmup-turns", spec.warm_up_turns_per_lane, {},
                 "Turns before that point that warm each lane up");
}

void LoadFlags::declare_pacing(Command& command) {
  using load::Arrivals;
  load::Pacing& pacing = plan_.pacing;
  command.section("Load");
  command.number("--concurrency", pacing.concurrency, lane_range,
                 "Conversations at once; a cap beside a rate or schedule");
  command.number("--request-rate", pacing.requests_per_s, above_zero,
                 "New conversations per second: an open loop");
  command.choice(
      "--arrivals,--arrival-pattern", pacing.arrivals,
      {{"poisson", Arrivals::poisson}, {"constant", Arrivals::constant}, {"gamma", Arrivals::gamma}},
      "Gaps at that rate");
  command.number("--gamma-shape", gamma_shape_, {0.001, 1e6},
                 "Below 1 is burstier than Poisson, above 1 smoother");
  command.flag("--fixed-schedule", pacing.fixed_schedule,
               "Follow the trace's times (default without a concurrency or rate)");
  command.number("--speedup", speedup_, above_zero, "Play that schedule this many times faster");
  command.number("--ramp", pacing.ramp_s, seconds_range, "Seconds over which the concurrency or rate rises");
  command.number("--max-in-flight", pacing.max_in_flight, lane_range,
                 "Cap on open requests, sub-agents' included");
  command.number("--threads", plan_.threads, {1, load::max_threads}, "Sending threads");
}

void LoadFlags::declare_extent(Command& command) {
  command.number("--request-count", plan_.extent.requests, {1}, "Stop after this many requests");
  command.number("--conversation-count", plan_.extent.conversations, {1},
                 "Stop after this many conversations");
  command.number("--duration", plan_.extent.duration_s, above_zero, "Stop sending after this many seconds");
  command.number("--grace-period", plan_.grace_s, seconds_range, "Seconds that replies may take after that");
  command.number("--warmup-request-count", plan_.warm_up.requests, {},
                 "Requests to send first, outside the figures");
  command.number("--warmup-duration", plan_.warm_up.duration_s, seconds_range, "Or seconds of them");
  command.number("--max-total-tokens", plan_.max_total_tokens, {1},
                 "Stop before input and output pass this, in all");
}

void LoadFlags::declare_figures(Command& command) {
  command.section("Figures");
  command.option(
      "--goodput", "LIMITS", "Count requests within ttft_ms=X,tpot_ms=Y,e2e_ms=Z",
      [this](const std::string& given) { take_goodput_limits(given, plan_.goodput); }, true);
  command.number("--max-failure-share", plan_.max_failure_share, {0, 1},
                 "More failures than this make the run invalid");
  command.flag("--count-with-tokenizer", plan_.count_with_tokenizer,
               "Prefer the tokenizer's counts to the server's");
  command.texts("--metrics-url", plan_.metrics_urls, "URL",
                "Prometheus page to read during the run; repeat for more");
  plan_.discover_metrics = true;
  command.flag("--server-metrics,!--no-server-metrics", plan_.discover_metrics,
               "Read the server's /metrics if it has one (default)");
  command.number("--metrics-interval", plan_.metrics_interval_s, {0.01, 3600}, "Seconds between readings");
}

void LoadFlags::declare_labels(Command& command) {
  records::Deployment& deployment = deployment_;
  command.section("What is being measured (runs that differ here get separate curves)");
  command.text("--hardware", deployment.hardware, "NAME", "Such as h100");
  command.number("--gpus", deployment.gpus, {1}, "GPUs that do the work; gives rates per GPU");
  command.number("--prefill-gpus", deployment.prefill_gpus, {1, 1e6},
                 "Or those of each role, in a split deployment");
  command.number("--decode-gpus", deployment.decode_gpus, {1, 1e6}, "");
  command.text("--engine", deployment.engine, "NAME", "Such as vllm");
  command.text("--precision", deployment.precision, "NAME", "Such as fp8");
  add_setting_flag(command, deployment);
}

records::Deployment LoadFlags::deployment() const {
  records::Deployment deployment = deployment_;
  if (!deployment.prefill_gpus && !deployment.decode_gpus) return deployment;
  if (!deployment.prefill_gpus || !deployment.decode_gpus) {
    throw InputError("a split deployment has GPUs in both roles",
                     "give --prefill-gpus and --decode-gpus together");
  }
  const std::uint32_t working = *deployment.prefill_gpus + *deployment.decode_gpus;
  if (deployment.gpus && deployment.gpus != working) {
    throw InputError(fmt::format("--gpus is {}, but the two roles have {}", *deployment.gpus, working),
                     "leave --gpus out: rates divide by the GPUs that work, not by the allocation");
  }
  deployment.gpus = working;
  return deployment;
}

std::optional<workload::Lengths> LoadFlags::lengths_of(const std::string& flag, const LengthFlags& given) {
  if (!given.mean && !given.min && !given.max && given.deviation == 0) return std::nullopt;
  if (!given.mean && !(given.min && given.max))
    throw InputError(flag + " is missing", "give it, or both its -min and its -max");
  const std::uint32_t mean = given.mean ? *given.mean : (*given.min + *given.max) / 2;
  const double spread = 6 * given.deviation;
  const workload::Lengths lengths{
      mean, given.min.value_or(static_cast<std::uint32_t>(std::max(1.0, mean - spread))),
      given.max.value_or(static_cast<std::uint32_t>(std::min(token_range.max, mean + spread))),
      given.deviation};
  if (lengths.min > mean || mean > lengths.max) {
    throw InputError(fmt::format("{} cannot be {} within {} to {}", flag, mean, lengths.min, lengths.max),
                     fmt::format("keep {0}-min at or below it, and {0}-max at or above", flag));
  }
  return lengths;
}

load::Plan LoadFlags::plan() const {
  load::Plan plan = plan_;
  if (plan.target.url.empty())
    throw InputError("--url is missing", "give the server's, such as --url http://localhost:8000");
  plan.target.api_key = trimmed(api_key_.value_or(environment_variable("OPENAI_API_KEY").value_or("")));
  plan.seed = seed_ ? *seed_ : fresh_seed();

  workload::Spec& spec = plan.workload;
  spec.input = lengths_of("--isl", input_);
  spec.output = lengths_of("--osl", output_);
  if (spec.file.empty() && !(spec.input && spec.output)) {
    throw InputError("there is nothing to send", "give --isl and --osl, or --trace FILE");
  }
  if (!spec.file.empty() && spec.input)
    throw InputError("a file sets its own input lengths", "drop --isl or --trace");
  if (spec.file.empty()) refuse_file_flags(spec);

  load::Pacing& pacing = plan.pacing;
  if (gamma_shape_) {
    if (pacing.arrivals == load::Arrivals::constant)
      throw InputError("constant arrivals have no gamma shape", "drop one");
    pacing.arrivals = load::Arrivals::gamma;
    pacing.gamma_shape = *gamma_shape_;
  }
  if (pacing.arrivals != load::Arrivals::poisson && !pacing.requests_per_s) {
    throw InputError("an arrival pattern needs a rate", "give --request-rate");
  }
  if (speedup_) {
    pacing.fixed_schedule = true;
    pacing.speedup = *speedup_;
  }
  load::check(plan);
  return plan;
}

}  // namespace wattmark::cli
