#include "cli/peer_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <thread>

#include "base/environment.hpp"
#include "base/text.hpp"
#include "cli/load_runner.hpp"
#include "store/location.hpp"
#include "workload/tokenizer.hpp"

namespace wattmark::cli {
namespace {

bool refusal_covers(const Refusal& refusal, std::string_view flag) {
  return std::ranges::any_of(split(refusal.names, ' '), [&](std::string_view name) {
    return name.ends_with('-') ? flag.starts_with(name) : flag == name;
  });
}

void wait_for_generation(const PeerRun& run) {
  const StopFlag& stop = stop_on_signals();
  const Instant deadline = steady_clock().now() + from_seconds(run.ready_timeout_s);
  for (;;) {
    const Duration left = std::max<Duration>(deadline - steady_clock().now(), std::chrono::seconds(1));
    const load::ProbeResult probe = load::probe(run.plan.target, run.plan.workload.endpoint, left, stop);
    if (probe.generated) return;
    const Instant retry = std::min(steady_clock().now() + from_seconds(run.ready_interval_s), deadline);
    while (!stop && steady_clock().now() < retry) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (stop) throw Failure("interrupted while waiting for the server");
    if (retry == deadline) {
      throw Failure(fmt::format("the server was not ready within {} s: {}", run.ready_timeout_s,
                                printable(probe.error)),
                    "check its address and its log, or wait longer");
    }
  }
}

}  // namespace

void add_own_flags(Command& command, PeerRun& run) {
  records::Deployment& deployment = run.subject.deployment;
  command.section("wattmark's own");
  command.flag("--json", run.json, "Print the summary as JSON");
  command.text("--db", run.db, "FILE|URL", "Where the run is stored");
  command.text("--hardware", deployment.hardware, "NAME", "The server's accelerator, for reports");
  command.text("--engine", deployment.engine, "NAME", "The server's engine, for reports");
  command.text("--precision", deployment.precision, "NAME", "The model's precision, for reports");
  command.number("--gpus", deployment.gpus, {1}, "How many GPUs do the work, for rates per GPU");
  command.text("--ca-file", run.plan.target.ca_file, "FILE", "Certificate authorities to trust");
  command.number("--max-total-tokens", run.plan.max_total_tokens, {1},
                 "Stop before using more tokens than this");
  command.number("--threads", run.plan.threads, {1, 256}, "Event loops that drive the load");
  command.leftovers(run.leftovers);
}

void accept_cosmetic(Command& command, const std::string& switches, const std::string& options) {
  command.section("");
  command.flag(switches, "", [](bool) {});
  command.option(options, "", "", [](const std::string&) {});
}

void accept_only(Command& command, const std::string& names, std::vector<std::string> honoured,
                 const std::string& reason) {
  command.option(names, "", "", [=, honoured = std::move(honoured)](const std::string& given) {
    if (std::ranges::find(honoured, lowered(given)) != honoured.end()) return;
    throw InputError(
        fmt::format("{} {} is not supported: {}", split(names, ',').front(), printable(given, 40), reason),
        fmt::format("give {}, or leave it out", joined(honoured, " or ")));
  });
}

void refuse_leftovers(const PeerRun& run, std::span<const Refusal> refusals, std::string_view command_name) {
  if (run.leftovers.empty()) return;
  const std::string see_help = fmt::format("see 'wattmark {} --help'", command_name);
  std::vector<std::string> problems, remedies;
  const auto add = [](std::vector<std::string>& list, std::string_view text) {
    if (std::ranges::find(list, text) == list.end()) list.emplace_back(text);
  };
  for (const std::string& word : run.leftovers) {
    if (!word.starts_with('-') || parse_double(word)) continue;
    const std::string flag = printable(word.substr(0, word.find('=')), 60);
    const auto refusal =
        std::ranges::find_if(refusals, [&](const Refusal& one) { return refusal_covers(one, flag); });
    if (refusal == refusals.end()) {
      add(problems, fmt::format("unknown flag '{}'", flag));
      add(remedies,
          flag.find('_') != std::string::npos ? "write flags with dashes, not underscores" : see_help);
    } else {
      add(problems, fmt::format("{} is not supported: {}", flag, refusal->reason));
      add(remedies, refusal->remedy.empty() ? "leave out " + flag : std::string(refusal->remedy));
    }
  }
  if (problems.empty())
    throw InputError(fmt::format("unexpected argument '{}'", printable(run.leftovers.front(), 60)), see_help);
  throw InputError(joined(problems, "; "), joined(remedies, "; "));
}

void peer_note(std::string_view text) {
  fmt::print(stderr, "note: {}\n", text);
}

std::pair<std::string, std::string> key_and_value(std::string_view flag, std::string_view text,
                                                  char separator) {
  const std::size_t at = text.find(separator);
  if (at == std::string_view::npos || trimmed(text.substr(0, at)).empty()) {
    throw InputError(fmt::format("a value of {} is not a key and a value", flag),
                     fmt::format("write KEY{}VALUE", separator));
  }
  return {std::string(trimmed(text.substr(0, at))), std::string(trimmed(text.substr(at + 1)))};
}

json::object json_object_flag(std::string_view flag, std::string_view text) {
  auto value = try_parse_json(text);
  if (value && value->is_object()) return std::move(value->as_object());
  throw InputError(fmt::format("the value of {} is not a JSON object", flag),
                   R"(write it like '{"key": "value"}')");
}

double goodput_limit(std::string_view text) {
  const auto limit = parse_double(text);
  if (limit >= 0.0) return *limit;
  throw InputError(fmt::format("a limit of --goodput cannot be '{}'", printable(text, 40)),
                   "give a number, 0 or more");
}

std::optional<double> number_or_inf(std::string_view flag, std::string_view text, double least) {
  if (equal_ignoring_case(text, "inf") || equal_ignoring_case(text, "infinity")) return std::nullopt;
  const auto number = parse_double(text);
  if (number >= least) return number;
  throw InputError(fmt::format("{} cannot be '{}'", flag, printable(text, 40)),
                   fmt::format("give inf, or {:g} or more", least));
}

std::string python_float(double number) {
  return number == std::floor(number) ? fmt::format("{:.1f}", number) : fmt::format("{}", number);
}

workload::Lengths lengths_in_range(std::uint32_t length, double ratio, RangeStyle style) {
  const bool around = style == RangeStyle::around;
  if (around && ratio >= 1) {
    throw InputError("--random-range-ratio must be below 1 in vLLM's style",
                     "give 0 for lengths that do not vary");
  }
  const auto min =
      static_cast<std::uint32_t>(std::max(1.0, std::floor(length * (around ? 1 - ratio : ratio))));
  return {length, min, around ? static_cast<std::uint32_t>(std::ceil(length * (1 + ratio))) : length};
}

void note_length_ranges(const workload::Spec& workload, std::string_view advice) {
  if (!workload.input || !workload.output || workload.input->min == workload.input->max) return;
  peer_note(fmt::format("inputs are {} to {} tokens long and outputs {} to {}{}", workload.input->min,
                        workload.input->max, workload.output->min, workload.output->max, advice));
}

void choose_tokenizer(PeerRun& run, const std::string& model) {
  std::string& tokenizer = run.plan.tokenizer;
  if (run.without_tokenizer) tokenizer.clear();
  if (run.without_tokenizer || !tokenizer.empty()) return;
  std::error_code ignored;
  if (model.find('/') == std::string::npos && !std::filesystem::is_directory(model, ignored)) {
    return peer_note("there is no tokenizer, so lengths go by the server's counts; --tokenizer names one");
  }
  try {
    workload::load_tokenizer(model);
    tokenizer = model;
  } catch (const InputError& error) {
    peer_note(fmt::format("lengths go by the server's counts, since the model's tokenizer cannot be had: {}",
                          printable(error.problem())));
  }
}

store::StoredPoint run_as_peer(PeerRun& run, records::Sink& files) {
  if (run.plan.target.api_key.empty())
    run.plan.target.api_key = environment_variable("OPENAI_API_KEY").value_or("");
  load::check(run.plan);
  if (run.ready_timeout_s > 0) wait_for_generation(run);
  return run_and_store(run.plan, run.subject, run.db, {&files});
}

int close_with_verdict(const PeerRun& run, const store::StoredPoint& point) {
  const records::Verdict& verdict = point.summary.verdict;
  std::fflush(stdout);
  fmt::print(stderr, "{} run{}, stored as point {} in {}\n", verdict.valid ? "Valid" : "INVALID",
             point.deployment.simulated ? " (simulated: no real model ran)" : "", point.id,
             printable(store::display_location(run.db)));
  for (const std::string& reason : verdict.reasons)
    fmt::print(stderr, "  reason: {}\n", printable(reason, 1000));
  for (const std::string& warning : verdict.warnings)
    fmt::print(stderr, "  warning: {}\n", printable(warning, 1000));
  return verdict.valid ? exit_done : exit_failed;
}

}  // namespace wattmark::cli
