#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "cli/bench_flags.hpp"
#include "cli/commands.hpp"
#include "cli/load_runner.hpp"
#include "net/url.hpp"
#include "report/peers/output_file.hpp"

namespace wattmark::cli {
namespace {

void resolve_bench_target(BenchFlags& flags) {
  load::Plan& plan = flags.run.plan;
  load::Target& target = plan.target;
  if (target.url.empty()) target.url = net::Url{.host = flags.host, .port = flags.port}.text();
  target.model = flags.served_model.empty() ? flags.model : flags.served_model;
  target.ignore_eos = flags.ignore_eos || flags.dataset == BenchFlags::Dataset::random;
  for (const auto& [key, value] : flags.extra_body) target.extra_body[key] = value;

  const bool chat_backend = flags.backend == "openai-chat";
  if (flags.use_chat_template && !chat_backend) {
    if (target.path == "/v1/completions") target.path.clear();
    peer_note("--use-chat-template sends chat requests, so that the server applies the template");
  }
  const bool chat = chat_backend || flags.use_chat_template;
  if (!target.path.empty() && target.path.ends_with("chat/completions") != chat) {
    throw InputError(
        fmt::format("--endpoint {} does not fit --backend {}", printable(target.path, 80), flags.backend),
        "a path that ends in chat/completions goes with --backend openai-chat, and no other does");
  }
  plan.workload.endpoint = chat ? workload::Endpoint::chat : workload::Endpoint::completions;
  if (chat) target.max_tokens_field = "max_completion_tokens";
  // InferenceX counts the template as part of the asked length.
  if (flags.use_chat_template) plan.calibrate = true;
}

void resolve_random_prompts(BenchFlags& flags) {
  workload::Spec& spec = flags.run.plan.workload;
  if (!spec.file.empty())
    throw InputError("random prompts take no --dataset-path", "add --dataset-name sharegpt or custom");
  // vLLM refuses a ratio of 1 and has no --use-chat-template, so a command line with either is InferenceX's.
  const bool from_inferencex = flags.range_ratio == 1.0 || flags.use_chat_template;
  const RangeStyle style =
      flags.range_style.value_or(from_inferencex ? RangeStyle::up_to : RangeStyle::around);
  const double ratio = flags.range_ratio.value_or(style == RangeStyle::up_to ? 1 : 0);
  spec.input = lengths_in_range(flags.input_len.value_or(flags.random_input), ratio, style);
  spec.output = lengths_in_range(flags.output_len.value_or(flags.random_output), ratio, style);
  const bool in_doubt = !flags.range_style && !from_inferencex;
  note_length_ranges(
      spec, in_doubt
                ? ", as vLLM reads the ratio; for InferenceX's reading add --range-ratio-style inferencex"
                : "");
}

void resolve_file_prompts(BenchFlags& flags) {
  workload::Spec& spec = flags.run.plan.workload;
  if (spec.file.empty()) throw InputError("this data set needs a file", "give --dataset-path");
  const bool sharegpt = flags.dataset == BenchFlags::Dataset::sharegpt;
  const auto output = flags.output_len ? flags.output_len
                      : sharegpt       ? flags.sharegpt_output
                                       : flags.custom_output;
  if (output) spec.output = workload::Lengths::fixed(*output);
  spec.format = sharegpt ? workload::FileFormat::sharegpt : workload::FileFormat::prompts;
  if (sharegpt) {
    spec.max_turns = 1;
    spec.max_context_tokens = 2048;
  }
  peer_note(
      sharegpt
          ? "first questions are sent in the file's order, where they fit 2048 tokens with their answer; "
            "vLLM also shuffles them and drops those under 4 or over 1024 tokens"
          : "prompts are sent in the file's order, and get a chat template only with --backend openai-chat");
}

void resolve_bench_pacing(BenchFlags& flags) {
  load::Plan& plan = flags.run.plan;
  plan.extent.requests = flags.prompts;
  if (flags.warm_ups > 0) plan.warm_up.requests = flags.warm_ups;
  plan.goodput = flags.figures.goodput;
  plan.pacing.requests_per_s = flags.requests_per_s;
  plan.pacing.concurrency = flags.max_concurrency;
  if (!flags.requests_per_s) {
    plan.pacing.concurrency = flags.max_concurrency.value_or(flags.prompts);
  } else if (!flags.burstiness) {
    plan.pacing.arrivals = load::Arrivals::constant;
  } else if (*flags.burstiness != 1) {
    plan.pacing.arrivals = load::Arrivals::gamma;
    plan.pacing.gamma_shape = *flags.burstiness;
  }
}

// "openai-infqps-concurrency8-Qwen3-0.6B-20260301-120000.json"
std::string usual_result_name(const BenchFlags& flags, const std::string& model) {
  return fmt::format("{}-{}qps{}-{}-{}.json", flags.label.empty() ? flags.backend : flags.label,
                     flags.requests_per_s ? python_float(*flags.requests_per_s) : "inf",
                     flags.max_concurrency ? fmt::format("-concurrency{}", *flags.max_concurrency) : "",
                     printable(model.substr(model.rfind('/') + 1), 120), report::bench_date());
}

std::string result_path(const BenchFlags& flags, const std::string& model) {
  const std::string name =
      flags.result_filename.empty() ? usual_result_name(flags, model) : flags.result_filename;
  return std::filesystem::path(flags.result_dir) / name;
}

void save_bench_result(const BenchFlags& flags, const std::string& path, const json::object& document) {
  if (flags.append) {
    report::OutputFile file(path, report::OutputFile::Mode::append);
    file.write((file.empty() ? "" : "\n") + compact_json(document));
  } else {
    write_file(path, compact_json(document));
  }
  std::fflush(stdout);
  fmt::print(stderr, "Saved to {}\n", printable(path));
}

int run_bench(BenchFlags& flags) {
  refuse_unhonoured_bench_flags(flags);
  resolve_bench_target(flags);
  flags.dataset == BenchFlags::Dataset::random ? resolve_random_prompts(flags) : resolve_file_prompts(flags);
  resolve_bench_pacing(flags);
  if (flags.save || flags.append) require_writable_file(result_path(flags, flags.model));
  choose_tokenizer(flags.run, flags.model);

  report::BenchResult measured(flags.figures);
  const store::StoredPoint point = run_as_peer(flags.run, measured);
  const std::string& model = flags.model.empty() ? point.deployment.model : flags.model;
  const json::object document =
      measured.document(flags.run.plan, {flags.backend, flags.label, model, flags.prompts,
                                         flags.max_concurrency, flags.burstiness, flags.metadata});
  fmt::print("{}", flags.run.json ? pretty_json(document) : measured.text());
  if (flags.save || flags.append) save_bench_result(flags, result_path(flags, model), document);
  return close_with_verdict(flags.run, point);
}

}  // namespace

void add_bench(Command& root) {
  Command bench =
      root.subcommand("bench", "Run a load with the flags, defaults and result of 'vllm bench serve'");
  Command command = bench.subcommand("serve", "Benchmark a running server");
  auto& flags = command.options<BenchFlags>();
  add_bench_flags(command, flags);
  command.action([&flags] { return run_bench(flags); });
}

}  // namespace wattmark::cli
