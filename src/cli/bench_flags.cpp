#include "cli/bench_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace wattmark::cli {
namespace {

constexpr auto bench_refusals = std::to_array<Refusal>({
    {"--sonnet- --hf- --spec-bench- --prefix-repetition- --blazedit- --random-mm- --random-batch-size "
     "--no-reranker --dataset --self-timed --no-self-timed --timed-trace-",
     "that data set is not built in",
     "use --dataset-name random, sharegpt or custom, or 'wattmark load --trace'"},
    {"--no-oversample", "a file starts over when it runs out", "lower --num-prompts instead"},
    {"--ramp-up-", "the rate ramps only from zero", "use 'wattmark load' for that"},
    {"--lora-", "a run has one model", "name the adapter with --served-model-name"},
    {"--profile", "the server's control routes are not called"},
    {"--probe-request-rate", "no probes are sent beside the load"},
    {"--use-beam-search --best-of", "a request has one reply"},
    {"--insecure", "certificates are always checked", "give the server's certificate with --ca-file"},
    {"--chat-template-kwargs --dsv4", "the server applies the chat template",
     R"(use --backend openai-chat, with any arguments in --extra-body '{"chat_template_kwargs": ...}')"},
    {"--plot- --timeline-itl-thresholds", "no plots are written", "use 'wattmark serve'"},
    {"--request-id-prefix", "wattmark names its own requests"},
});

void take_bench_goodput(load::GoodputLimits& limits, const std::string& given) {
  const auto [name, limit] = key_and_value("--goodput", given, ':');
  const std::map<std::string, std::optional<double>*> by_name{
      {"ttft", &limits.ttft_ms}, {"tpot", &limits.tpot_ms}, {"e2el", &limits.e2e_ms}};
  if (!by_name.contains(name)) {
    throw InputError(fmt::format("--goodput cannot limit '{}'", printable(name, 60)),
                     "use ttft, tpot or e2el");
  }
  *by_name.at(name) = goodput_limit(limit);
}

std::vector<std::string> percentile_metrics(const std::string& given) {
  std::vector<std::string> metrics;
  for (const std::string_view word : split(given, ',')) {
    const std::string& metric = metrics.emplace_back(trimmed(word));
    if (metric == "ttft" || metric == "tpot" || metric == "itl" || metric == "e2el") continue;
    throw InputError(fmt::format("--percentile-metrics cannot hold '{}'", printable(metric, 40)),
                     "use ttft, tpot, itl or e2el");
  }
  return metrics;
}

std::vector<double> metric_percentiles(const std::string& given) {
  std::vector<double> percentiles;
  for (const std::string_view word : split(given, ',')) {
    const auto percent = parse_double(trimmed(word));
    if (!percent || *percent < 0 || *percent > 100) {
      throw InputError(fmt::format("--metric-percentiles cannot hold '{}'", printable(word, 40)),
                       "give numbers from 0 to 100");
    }
    percentiles.push_back(*percent);
  }
  return percentiles;
}

void add_bench_endpoint_flags(Command& command, BenchFlags& flags) {
  load::Target& target = flags.run.plan.target;
  command.section("Endpoint");
  command.choice<std::string>(
      "--backend,--endpoint-type", flags.backend,
      {{"openai", "openai"}, {"vllm", "vllm"}, {"sglang", "sglang"}, {"openai-chat", "openai-chat"}},
      "The API: chat, or else completions");
  command.text("--base-url", target.url, "URL", "The server, instead of --host and --port");
  command.text("--host", flags.host, "HOST", "Its host");
  command.number("--port", flags.port, {1}, "Its port");
  command.text("--endpoint", target.path, "PATH", "Replaces the API's usual path");
  command.text("--model", flags.model, "NAME", "The model and its tokenizer (default: the server's first)");
  command.text("--served-model-name", flags.served_model, "NAME", "The name to ask for, if it differs");
  command.text("--tokenizer", flags.run.plan.tokenizer, "NAME", "File, folder or hub name");
  command.flag("--skip-tokenizer-init", flags.run.without_tokenizer, "Go by the server's counts alone");
  const auto take_header = [&target](const std::string& given) {
    const auto [name, value] = key_and_value("--header", given, '=');
    target.headers.push_back(net::parse_header(name + ": " + value));
  };
  command.option("--header", "NAME=VALUE", "More request headers", take_header, true);
  command.number("--ready-check-timeout-sec", flags.run.ready_timeout_s, {},
                 "Seconds to wait for a first generation");
}

void add_bench_body_flags(Command& command, BenchFlags& flags) {
  command.section("Request body");
  command.flag("--ignore-eos", flags.ignore_eos, "Run each reply to its cap; always so for random prompts");
  command.flag("--use-chat-template", flags.use_chat_template,
               "Send chat requests, so that the server applies it");
  command.option("--extra-body", "JSON", "More body fields", [&flags](const std::string& given) {
    flags.extra_body = json_object_flag("--extra-body", given);
  });
  for (const std::string flag : {"temperature", "top-p", "top-k", "min-p", "frequency-penalty",
                                 "presence-penalty", "repetition-penalty", "logprobs"}) {
    std::string field = flag;
    std::ranges::replace(field, '-', '_');
    command.option("--" + flag, "X", "Sent as " + field, [&flags, flag, field](const std::string& given) {
      const auto number = parse_double(given);
      if (!number)
        throw InputError(fmt::format("--{} cannot be '{}'", flag, printable(given, 40)), "give a number");
      const auto whole = parse_integer(given);
      flags.run.plan.target.extra_body[field] = whole ? json::value(*whole) : json::value(*number);
    });
  }
}

void add_bench_prompt_flags(Command& command, BenchFlags& flags) {
  using Dataset = BenchFlags::Dataset;
  workload::Spec& spec = flags.run.plan.workload;
  constexpr Range tokens{1, workload::max_prompt_tokens};
  command.section("Prompts");
  command.choice("--dataset-name", flags.dataset,
                 {{"random", Dataset::random}, {"sharegpt", Dataset::sharegpt}, {"custom", Dataset::custom}},
                 "Their source");
  command.text("--dataset-path", spec.file, "FILE", "The ShareGPT or JSONL file");
  command.number("--random-input-len", flags.random_input, tokens, "Input tokens");
  command.number("--random-output-len", flags.random_output, tokens, "Output tokens");
  command.number("--random-prefix-len", spec.prefix_tokens, {0, tokens.max},
                 "Tokens of a prefix that all share");
  command.number("--random-range-ratio", flags.range_ratio, {0, 1}, "Draw both lengths evenly from a range");
  command.choice<std::optional<RangeStyle>>(
      "--range-ratio-style", flags.range_style,
      {{"vllm", RangeStyle::around}, {"inferencex", RangeStyle::up_to}},
      "Whether that range is (1-r)L to (1+r)L, or rL to L (default vllm)");
  command.number("--sharegpt-output-len", flags.sharegpt_output, tokens,
                 "Output tokens, instead of the file's");
  command.number("--custom-output-len", flags.custom_output, tokens,
                 "Output tokens for a JSONL file's prompts");
  command.number("--input-len", flags.input_len, tokens, "Replaces --random-input-len");
  command.number("--output-len", flags.output_len, tokens, "Replaces any other output length");
  command.number("--seed", flags.run.plan.seed, {0, 0x1p53}, "The same seed sends the same prompts");
}

void add_bench_load_flags(Command& command, BenchFlags& flags) {
  command.section("Load");
  command.number("--num-prompts", flags.prompts, {1}, "Requests to send");
  command.number("--num-warmups", flags.warm_ups, {}, "Requests to warm up with");
  command.number("--max-concurrency", flags.max_concurrency, {1}, "Most requests at once");
  command.option("--request-rate", "X", "Requests per second (default inf: all at once)",
                 [&flags](const std::string& given) {
                   flags.requests_per_s = number_or_inf("--request-rate", given, 1e-6);
                 });
  command.option(
      "--burstiness", "X", "The shape of gamma gaps; inf makes them even (default 1)",
      [&flags](const std::string& given) { flags.burstiness = number_or_inf("--burstiness", given, 1e-6); });
}

void add_bench_result_flags(Command& command, BenchFlags& flags) {
  report::BenchOptions& figures = flags.figures;
  command.section("Results");
  command.option("--percentile-metrics", "LIST", "Of ttft, tpot, itl and e2el (default ttft,tpot,itl)",
                 [&figures](const std::string& given) { figures.metrics = percentile_metrics(given); });
  command.option("--metric-percentiles", "LIST", "Percentiles to give (default 99)",
                 [&figures](const std::string& given) { figures.percentiles = metric_percentiles(given); });
  command.option(
      "--goodput", "NAME:MS", "Limits that a good request meets",
      [&figures](const std::string& given) { take_bench_goodput(figures.goodput, given); }, true);
  command.flag("--save-result", flags.save, "Write the result file");
  command.flag("--append-result", flags.append, "Add the result to that file, as a line");
  command.flag("--save-detailed", figures.detailed, "Include each request's figures");
  command.text("--result-dir", flags.result_dir, "DIR", "The file's folder");
  command.text("--result-filename", flags.result_filename, "NAME", "Its name");
  command.text("--label", flags.label, "TEXT", "Opens its usual name");
  const auto take_metadata = [&flags](const std::string& given) {
    const auto [key, value] = key_and_value("--metadata", given, '=');
    flags.metadata[key] = value;
  };
  command.option("--metadata", "KEY=VALUE", "More keys for it", take_metadata, true);
}

}  // namespace

void add_bench_flags(Command& command, BenchFlags& flags) {
  flags.run.plan.target.request_timeout_s = 21'600;
  flags.run.plan.discover_metrics = true;
  add_bench_endpoint_flags(command, flags);
  add_bench_body_flags(command, flags);
  add_bench_prompt_flags(command, flags);
  add_bench_load_flags(command, flags);
  add_bench_result_flags(command, flags);
  add_own_flags(command, flags.run);
  accept_cosmetic(command,
                  "--disable-tqdm,--trust-remote-code,--no-stream,--disable-shuffle,--skip-chat-template,"
                  "--custom-skip-chat-template",
                  "--tokenizer-mode");
}

void refuse_unhonoured_bench_flags(const BenchFlags& flags) {
  refuse_leftovers(flags.run, bench_refusals, "bench serve");
}

}  // namespace wattmark::cli
