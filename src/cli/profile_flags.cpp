#include "cli/profile_flags.hpp"

#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "base/text.hpp"

namespace wattmark::cli {
namespace {

constexpr auto profile_refusals = std::to_array<Refusal>({
    {"--public-dataset --hf-subset --hf-weka-dataset --dataset-filter", "wattmark downloads no data sets",
     "download it and give --input-file"},
    {"--audio- --image- --video- --rankings- --batch-size- --download-video-content --request-content-type "
     "--uuid-and-strip",
     "only text is sent"},
    {"--config -f", "AIPerf's configuration files are not read",
     "give the flags, or write a matrix for 'wattmark run'"},
    {"--num-profile-runs --profile-run- --no-profile-run- --confidence-level --convergence- "
     "--set-consistent-seed --no-set-consistent-seed --vary-seed-per-trial --parameter-sweep- --sweep- "
     "--variant --search- --optuna- --bo- --ttft-sla-ms --itl-sla-ms --tpot-sla-ms --e2e-sla-ms "
     "--error-rate-sla --slo- --degradation- --isl-osl-pairs --isl-min --isl-max --isl-steps --osl-min "
     "--osl-max --osl-steps --concurrency-min --concurrency-max --concurrency-steps",
     "'profile' makes one run", "write a matrix for 'wattmark run' to sweep or repeat"},
    {"--gpu-telemetry", "GPU telemetry is not collected"},
    {"--accuracy-", "accuracy is not scored"},
    {"--mlflow- --wandb- --otel- --gen-ai-provider --stream --api-port --api-host",
     "results go to files and the store only"},
    {"--auto-plot --plot-required", "no plots are written",
     "use 'wattmark serve', or 'aiperf plot' on the export"},
    {"--export-http-trace --show-trace-timing --export-outputs-json --network-latency- --per-chunk-usage",
     "what it asks for is not recorded"},
    {"--server-metrics-formats", "server metrics go to the store, and their figures into the JSON summary"},
    {"--request-cancellation-", "requests are not cancelled on purpose"},
    {"--reset-kv-cache --reset-kv-cache- --server-profiler --server-profiler-",
     "the server's control routes are not called"},
    {"--prefill-concurrency --prefill-concurrency- --user-centric-rate --num-users --request-rate-series "
     "--open-loop- --no-open-loop-replay --burst-phase-starts --replay-speedup "
     "--fixed-schedule-start-offset --fixed-schedule-end-offset",
     "there is no such way of pacing"},
    {"--warmup- --agentic-cache-warmup-duration", "warm-up runs under the same load as the measurement"},
    {"--system-idle-gap-cap-seconds --max-idle-gap-cap-seconds --inter-turn-delay-cap-seconds "
     "--ignore-trace-delays",
     "idle time is capped gap by gap", "use --trace-idle-gap-cap-seconds"},
    {"--synthesis- --trace-session-sample-ratio --omit-kv-hints --force-min-tokens --no-force-min-tokens",
     "a trace is replayed as it is"},
    {"--seq-dist --sequence-distribution --user-context-prompt-length --system-prompt --system-prompt-file "
     "--prompt-corpus",
     "synthetic prompts have no such part", "put the prompts in a file and give --input-file"},
    {"--url-strategy --model-selection-strategy", "a run has one URL and one model"},
    {"--session-header", "a conversation is named by X-Correlation-ID"},
});

// A value is JSON if it parses as JSON, and otherwise text.
json::value loosely_typed(const std::string& text) {
  const std::string word = lowered(text);
  if (word == "true" || word == "false") return word == "true";
  return try_parse_json(text).value_or(json::value(text));
}

// AIPerf's "KEY:VALUE", "KEY:VALUE,KEY:VALUE" or a JSON object.
json::object extra_inputs(const std::string& given) {
  if (trimmed(given).starts_with('{')) return json_object_flag("--extra-inputs", given);
  json::object fields;
  const bool nested = given.find_first_of("[{\"") != std::string::npos;
  for (const std::string_view pair : nested ? std::vector<std::string_view>{given} : split(given, ',')) {
    const auto [key, value] = key_and_value("--extra-inputs", pair, ':');
    fields[key] = loosely_typed(value);
  }
  return fields;
}

void take_extra_inputs(ProfileFlags& flags, const std::string& given) {
  for (const auto& [key, value] : extra_inputs(given)) {
    if (key == "ignore_eos" && value.is_bool()) {
      flags.ignore_eos = value.as_bool();
    } else {
      flags.run.plan.target.extra_body[key] = value;
    }
  }
}

void take_profile_header(net::Headers& headers, const std::string& given) {
  if (!trimmed(given).starts_with('{')) return headers.push_back(net::parse_header(given));
  for (const auto& [name, value] : json_object_flag("--header", given)) {
    const std::string text = value.is_string() ? std::string(value.as_string()) : compact_json(value);
    headers.push_back(net::parse_header(std::string(name) + ": " + text));
  }
}

void take_profile_goodput(load::GoodputLimits& limits, const std::string& given) {
  const std::map<std::string, std::optional<double>*> by_tag{
      {"time_to_first_token", &limits.ttft_ms},
      {"inter_token_latency", &limits.tpot_ms},
      {"request_latency", &limits.e2e_ms},
      {"output_token_throughput_per_user", &limits.min_tokens_per_s_per_user}};
  for (const std::string_view pair : split(given, ' ')) {
    if (pair.empty()) continue;
    const auto [tag, limit] = key_and_value("--goodput", pair, ':');
    if (!by_tag.contains(tag)) {
      throw InputError(fmt::format("--goodput cannot limit '{}'", printable(tag, 60)),
                       "use time_to_first_token, inter_token_latency, request_latency or "
                       "output_token_throughput_per_user");
    }
    *by_tag.at(tag) = goodput_limit(limit);
  }
}

// AIPerf shares the load among several; we refuse the second.
void only_one(Command& command, const std::string& names, std::string& value, const std::string& what,
              const std::string& help) {
  command.option(names, what, help, [&value, names, what](const std::string& given) {
    if (given.find(',') != std::string::npos || (!value.empty() && value != given)) {
      throw InputError(
          fmt::format("{} with several values is not supported: a run has one", split(names, ',').front()),
          "give one " + what);
    }
    value = given;
  });
}

// AIPerf takes a file's name too, and keeps its stem.
std::string export_prefix(const std::string& given) {
  std::string stem = std::filesystem::path(given).filename().string();
  for (const std::string_view suffix : {".jsonl", ".json", ".csv", "_timeslices", "_raw"}) {
    if (stem.ends_with(suffix)) stem.resize(stem.size() - suffix.size());
  }
  return stem;
}

void add_profile_endpoint_flags(Command& command, ProfileFlags& flags) {
  load::Plan& plan = flags.run.plan;
  load::Target& target = plan.target;
  command.section("Endpoint");
  only_one(command, "--model,--model-names,-m", target.model, "NAME", "The model to ask for");
  only_one(command, "--url,-u", target.url, "URL", "The server (default localhost:8000)");
  command.choice("--endpoint-type", plan.workload.endpoint,
                 {{"chat", workload::Endpoint::chat}, {"completions", workload::Endpoint::completions}},
                 "The API");
  command.text("--endpoint,--custom-endpoint", target.path, "PATH", "Replaces the API's usual path");
  command.flag("--streaming", target.stream, "Stream the replies");
  command.option("--api-key", "KEY", "Bearer token (default OPENAI_API_KEY)",
                 [&target](const std::string& given) { target.api_key = given; });
  command.option(
      "--header,-H", "NAME:VALUE", "More request headers",
      [&target](const std::string& given) { take_profile_header(target.headers, given); }, true);
  command.option(
      "--extra-inputs", "KEY:VALUE", "More body fields, such as ignore_eos:true",
      [&flags](const std::string& given) { take_extra_inputs(flags, given); }, true);
  command.number("--request-timeout-seconds", target.request_timeout_s, {0.001},
                 "Longest a request may take");
  command.number("--wait-for-model-timeout", flags.run.ready_timeout_s, {},
                 "Seconds to wait for a first generation");
  command.number("--wait-for-model-interval", flags.run.ready_interval_s, {0.001},
                 "Seconds between those tries");
  command.flag("--use-legacy-max-tokens", flags.legacy_max_tokens,
               "Send max_tokens, not max_completion_tokens");

  command.section("Token counts");
  command.text("--tokenizer", plan.tokenizer, "NAME", "File, folder or hub name (default: the model's)");
  command.flag("--use-server-token-count", flags.server_token_count,
               "Report the server's counts, not the tokenizer's");
  command.flag("--apply-chat-template", flags.apply_chat_template,
               "Count the chat template as part of the input");
}

void add_profile_synthetic_flags(Command& command, ProfileFlags& flags) {
  workload::Spec& spec = flags.run.plan.workload;
  constexpr Range tokens{1, workload::max_prompt_tokens}, any_tokens{0, workload::max_prompt_tokens};
  command.section("Synthetic prompts");
  command.number("--isl,--synthetic-input-tokens-mean,--prompt-input-tokens-mean", flags.isl, tokens,
                 "Input tokens");
  command.number("--isl-stddev,--synthetic-input-tokens-stddev,--prompt-input-tokens-stddev",
                 flags.isl_deviation, any_tokens, "Their deviation");
  command.number("--osl,--output-tokens-mean,--prompt-output-tokens-mean", flags.osl, tokens,
                 "Cap on output tokens");
  command.number("--osl-stddev,--output-tokens-stddev,--prompt-output-tokens-stddev", flags.osl_deviation,
                 any_tokens, "Its deviation");
  command.number("--random-range-ratio", flags.range_ratio, {0, 1}, "Draw both lengths evenly from a range");
  command.choice("--random-corpus-style", flags.range_style,
                 {{"vllm", RangeStyle::around}, {"sglang", RangeStyle::up_to}},
                 "Whether that range is (1-r)L to (1+r)L, or rL to L");
  command.number("--prefix-prompt-length,--prompt-prefix-length", flags.prefix_length, any_tokens,
                 "Tokens of a shared prefix");
  command.number("--num-prefix-prompts,--prefix-prompt-pool-size,--prompt-prefix-pool-size",
                 flags.prefix_pool, {}, "How many such prefixes there are");
  command.number("--shared-system-prompt-length", flags.system_prompt_length, tokens,
                 "Tokens that open every prompt");
  command.number("--conversation-turn-mean,--session-turns-mean", spec.turns, {1}, "Turns in a conversation");
  command.number("--conversation-turn-stddev,--session-turns-stddev", spec.turns_deviation, {},
                 "Their deviation");
  command.number("--conversation-turn-delay-mean,--session-turn-delay-mean", flags.turn_delay_ms, {},
                 "Milliseconds between turns");
  command.number("--conversation-turn-delay-stddev,--session-turn-delay-stddev",
                 flags.turn_delay_deviation_ms, {}, "Their deviation");
  command.number("--conversation-turn-delay-ratio,--session-delay-ratio", flags.turn_delay_ratio, {},
                 "Scales both");
  command.number("--random-seed", flags.seed, {0, 0x1p53}, "The same seed sends the same prompts");
}

void add_profile_file_flags(Command& command, ProfileFlags& flags) {
  using workload::CacheBust;
  using workload::FileFormat;
  load::Plan& plan = flags.run.plan;
  workload::Spec& spec = plan.workload;
  command.section("Traces and prompt files");
  command.text("--input-file", spec.file, "PATH", "A file, or a folder of Weka traces");
  command.choice("--custom-dataset-type", spec.format,
                 {{"mooncake_trace", FileFormat::mooncake},
                  {"weka_trace", FileFormat::weka},
                  {"single_turn", FileFormat::prompts},
                  {"multi_turn", FileFormat::prompts}},
                 "Its format (default: by its content)");
  command.number("--num-dataset-entries,--num-prompts", flags.entries, {1},
                 "Read only the first rows or traces");
  command.number("--max-context-length", spec.max_context_tokens, {1},
                 "Drop conversations that need more tokens");
  command.number("--isl-block-size,--synthetic-input-tokens-block-size,--prompt-input-tokens-block-size",
                 spec.mooncake_block_tokens, {1}, "Tokens for each hash id");
  command.flag("--fixed-schedule,!--no-fixed-schedule", "Send at the trace's own times",
               [&flags](bool given) { flags.fixed_schedule = given; });
  command.number("--synthesis-speedup-ratio", plan.pacing.speedup, {1e-6},
                 "Play that schedule this much faster");
  command.number("--trace-idle-gap-cap-seconds", spec.idle_gap_cap_s, {}, "Longest wait within a trace");
  command.choice("--cache-bust", spec.cache_bust,
                 {{"none", CacheBust::never}, {"first_turn_prefix", CacheBust::always}},
                 "Mark a file's prompts so that no cache knows them (default: on repeats)");
  command.choice("--scenario", flags.agentx, {{"inferencex-agentx-mvp", true}},
                 "AgentX's rules for a Weka replay");
  command.flag("--unsafe-override", flags.unsafe_override, "Allow a run that breaks those rules");
  command.number("--trajectory-start-min-ratio", spec.start_min_ratio, {0, 1},
                 "Where each lane joins its first trace");
  command.number("--trajectory-start-max-ratio", spec.start_max_ratio, {0, 1}, "And at the latest");
  command.number("--warmup-requests-per-lane", spec.warm_up_turns_per_lane, {},
                 "Turns before that, sent as warm-up");
}

void add_profile_load_flags(Command& command, ProfileFlags& flags) {
  load::Plan& plan = flags.run.plan;
  constexpr Range positive{1e-6};
  command.section("Load");
  command.number("--concurrency", plan.pacing.concurrency, {1},
                 "Conversations at once (default 1, or no cap with a rate)");
  command.number("--request-rate", plan.pacing.requests_per_s, positive, "Conversations started per second");
  command.choice("--arrival-pattern,--request-rate-mode", flags.arrivals,
                 {{"poisson", load::Arrivals::poisson},
                  {"constant", load::Arrivals::constant},
                  {"gamma", load::Arrivals::gamma}},
                 "The gaps between them (default poisson)");
  command.number("--arrival-smoothness,--vllm-burstiness", flags.smoothness, positive,
                 "The shape of gamma gaps");
  command.number("--concurrency-ramp-duration", flags.concurrency_ramp_s, {},
                 "Seconds to reach the concurrency");
  command.number("--request-rate-ramp-duration", flags.rate_ramp_s, {}, "Seconds to reach the rate");
  command.number("--request-count,--num-requests", plan.extent.requests, {1},
                 "Stop after this many requests (default 10)");
  command.number("--conversation-num,--num-conversations,--num-sessions", plan.extent.conversations, {1},
                 "Or conversations");
  command.number("--benchmark-duration", plan.extent.duration_s, positive, "Or seconds");
  command.option(
      "--benchmark-grace-period", "X", "Seconds that replies may take after that (default 30)",
      [&plan](const std::string& given) {
        // No reply outlasts its timeout, so that much grace is endless.
        plan.grace_s =
            number_or_inf("--benchmark-grace-period", given, 0).value_or(plan.target.request_timeout_s);
      });
  command.number("--warmup-request-count,--num-warmup-requests", plan.warm_up.requests, {},
                 "Warm up with this many requests");
  command.number("--num-warmup-sessions", plan.warm_up.conversations, {1}, "Or conversations");
  command.number("--warmup-duration", plan.warm_up.duration_s, positive, "Or seconds");
  command.number("--warmup-grace-period,--agentic-warmup-grace-period", plan.warm_up_grace_s, {},
                 "Seconds that its replies may take");
}

void add_profile_result_flags(Command& command, ProfileFlags& flags) {
  load::Plan& plan = flags.run.plan;
  command.section("Results");
  command.option(
      "--goodput", "TAG:LIMIT", "Limits that a good request meets",
      [&plan](const std::string& given) { take_profile_goodput(plan.goodput, given); }, true);
  command.number("--failed-request-threshold", plan.max_failure_share, {0, 1},
                 "Share of failures that a valid run may have");
  command.text("--artifact-dir,--output-artifact-dir", flags.artifact_dir, "DIR",
               "Where the files go (default artifacts/RUN)");
  command.option("--profile-export-prefix,--profile-export-file", "NAME", "The files' name",
                 [&flags](const std::string& given) { flags.files.prefix = export_prefix(given); });
  command.choice("--export-level,--profile-export-level", flags.files.per_request,
                 {{"records", true}, {"summary", false}}, "Whether each request is written");
  command.number("--slice-duration", flags.files.slice_s, {0.001}, "Also sum up slices of this many seconds");
  command.option(
      "--server-metrics", "URL", "Prometheus endpoints besides the server's own",
      [&plan](const std::string& given) { plan.metrics_urls.push_back(given); }, true);
  command.flag("--no-server-metrics", "Do not look for the server's own",
               [&plan](bool) { plan.discover_metrics = false; });
}

void add_profile_hidden_flags(Command& command, ProfileFlags& flags) {
  accept_cosmetic(
      command,
      "-v,--verbose,--extra-verbose,--no-gpu-telemetry,--no-auto-plot,--no-sweep-table,--zmq-dual-bind,"
      "--tokenizer-trust-remote-code,--fixed-schedule-auto-offset,--use-think-time-only,--allow-dataset-wrap",
      "--ui,--ui-type,--log-level,--stats-interval,--workers-max,--max-workers,--record-processors,"
      "--record-processor-service-count,--zmq-host,--zmq-ipc-path,--wait-for-model-mode");
  command.text("--dataset-sampling-strategy", flags.sampling, "", "");
  accept_only(command, "--connection-reuse-strategy", {"pooled"}, "connections are always pooled");
  accept_only(command, "--transport,--transport-type", {"http"}, "only HTTP is spoken");
  accept_only(command, "--tokenizer-revision", {"main"}, "a hub's tokenizer is taken from its main branch");
  accept_only(command, "--batch-size,--batch-size-text,--prompt-batch-size,-b", {"1"},
              "a request holds one prompt");
}

}  // namespace

void add_profile_flags(Command& command, ProfileFlags& flags) {
  load::Plan& plan = flags.run.plan;
  plan.target.stream = false;
  plan.target.request_timeout_s = 21'600;
  plan.discover_metrics = true;
  flags.run.ready_interval_s = 5;
  add_profile_endpoint_flags(command, flags);
  add_profile_synthetic_flags(command, flags);
  add_profile_file_flags(command, flags);
  add_profile_load_flags(command, flags);
  add_profile_result_flags(command, flags);
  add_own_flags(command, flags.run);
  add_profile_hidden_flags(command, flags);
}

void refuse_unhonoured_profile_flags(const ProfileFlags& flags) {
  refuse_leftovers(flags.run, profile_refusals, "profile");
}

}  // namespace wattmark::cli
