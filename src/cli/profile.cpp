#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/load_runner.hpp"
#include "cli/profile_flags.hpp"
#include "workload/workload.hpp"

namespace wattmark::cli {
namespace {

workload::Lengths normal_lengths(std::uint32_t mean, double deviation) {
  const double reach = std::ceil(6 * deviation);
  return {mean, static_cast<std::uint32_t>(std::max(1.0, mean - reach)),
          static_cast<std::uint32_t>(std::min<double>(workload::max_prompt_tokens, mean + reach)), deviation};
}

void resolve_profile_lengths(ProfileFlags& flags) {
  workload::Spec& spec = flags.run.plan.workload;
  if (flags.range_ratio && (flags.isl_deviation > 0 || flags.osl_deviation > 0 || !flags.osl)) {
    throw InputError("--random-range-ratio needs --osl, and lengths without a deviation",
                     "give --osl, and leave out --isl-stddev and --osl-stddev");
  }
  const auto lengths = [&](std::uint32_t mean, double deviation) {
    return flags.range_ratio ? lengths_in_range(mean, *flags.range_ratio, flags.range_style)
                             : normal_lengths(mean, deviation);
  };
  if (spec.file.empty()) spec.input = lengths(flags.isl, flags.isl_deviation);
  if (flags.osl) spec.output = lengths(*flags.osl, flags.osl_deviation);
  if (flags.range_ratio) note_length_ranges(spec, "");
}

void resolve_profile_prefix(ProfileFlags& flags) {
  workload::Spec& spec = flags.run.plan.workload;
  if (flags.system_prompt_length && flags.prefix_length > 0U) {
    throw InputError("--shared-system-prompt-length and --prefix-prompt-length exclude each other",
                     "give one of them");
  }
  if (flags.system_prompt_length) {
    spec.prefix_tokens = *flags.system_prompt_length;
    peer_note("the shared prompt opens the user's message; it is not a message of its own");
  } else if (flags.prefix_length > 0U && flags.prefix_pool > 0U) {
    spec.prefix_tokens = *flags.prefix_length;
    spec.prefix_pool = *flags.prefix_pool;
  } else if (flags.prefix_length > 0U) {
    peer_note("--prefix-prompt-length has no effect without --num-prefix-prompts, as in AIPerf");
  }
}

void resolve_profile_workload(ProfileFlags& flags) {
  workload::Spec& spec = flags.run.plan.workload;
  resolve_profile_lengths(flags);
  resolve_profile_prefix(flags);
  spec.turn_delay_s = flags.turn_delay_ms * flags.turn_delay_ratio / 1e3;
  spec.turn_delay_deviation_s = flags.turn_delay_deviation_ms * flags.turn_delay_ratio / 1e3;
  if (spec.file.empty()) {
    if (spec.format != workload::FileFormat::detect)
      throw InputError("--custom-dataset-type needs a file", "give --input-file");
    if (flags.entries) peer_note("--num-dataset-entries has no effect: synthetic prompts never repeat");
    return;
  }
  spec.max_entries = flags.entries;
  if (!flags.sampling.empty() && lowered(flags.sampling) != "sequential") {
    throw InputError(fmt::format("--dataset-sampling-strategy {} is not supported: a file is played in order",
                                 printable(flags.sampling, 40)),
                     "shuffle the file, and leave the flag out");
  }
}

// Without the scenario AIPerf plays each trace from its first turn.
void resolve_scenario(ProfileFlags& flags) {
  load::Plan& plan = flags.run.plan;
  if (!flags.agentx) {
    plan.workload.start_min_ratio = plan.workload.start_max_ratio = 0;
    return;
  }
  if (plan.workload.file.empty())
    throw InputError("--scenario needs Weka traces", "give their folder as --input-file");
  plan.workload.format = workload::FileFormat::weka;
  plan.target.stream = true;
  flags.ignore_eos = flags.ignore_eos.value_or(true);
  plan.extent.duration_s = plan.extent.duration_s.value_or(1800);
  if ((plan.extent.duration_s < 900.0 || !*flags.ignore_eos) && !flags.unsafe_override) {
    throw InputError("the AgentX scenario runs for at least 900 s, with ignore_eos",
                     "keep to that, or add --unsafe-override");
  }
  if (!plan.workload.idle_gap_cap_s) {
    peer_note(
        "think time is kept whole: where AIPerf skips ahead after 10 s with every lane idle, wattmark waits; "
        "--trace-idle-gap-cap-seconds caps each wait");
  }
}

// AIPerf keeps to the times of a trace that is named as one, unless told not to.
bool follows_schedule(const ProfileFlags& flags) {
  const workload::Spec& spec = flags.run.plan.workload;
  if (flags.fixed_schedule) return *flags.fixed_schedule;
  return spec.format == workload::FileFormat::mooncake &&
         workload::make_workload(spec, nullptr)->scheduled_at(0);
}

void resolve_profile_pacing(ProfileFlags& flags) {
  load::Plan& plan = flags.run.plan;
  load::Pacing& pacing = plan.pacing;
  pacing.fixed_schedule = follows_schedule(flags);
  if (pacing.fixed_schedule && pacing.requests_per_s) {
    throw InputError("the trace's own times and --request-rate exclude each other",
                     "drop the rate, or add --no-fixed-schedule");
  }
  pacing.arrivals =
      flags.arrivals.value_or(flags.smoothness ? load::Arrivals::gamma : load::Arrivals::poisson);
  if (flags.smoothness && (pacing.arrivals != load::Arrivals::gamma || !pacing.requests_per_s)) {
    throw InputError("--arrival-smoothness needs gamma arrivals",
                     "give --request-rate and --arrival-pattern gamma");
  }
  pacing.gamma_shape = flags.smoothness.value_or(1);

  if (pacing.requests_per_s ? flags.concurrency_ramp_s.has_value() : flags.rate_ramp_s.has_value()) {
    throw InputError(
        "with --request-rate only the rate can ramp, and without it only the concurrency",
        pacing.requests_per_s ? "use --request-rate-ramp-duration" : "use --concurrency-ramp-duration");
  }
  if (const auto ramp_s = pacing.requests_per_s ? flags.rate_ramp_s : flags.concurrency_ramp_s)
    pacing.ramp_s = *ramp_s;
  if (!pacing.requests_per_s && !pacing.fixed_schedule) pacing.concurrency = pacing.concurrency.value_or(1);
  if (!plan.extent.any() && !pacing.fixed_schedule) plan.extent.requests = 10;
  if (plan.warm_up.requests == 0U) plan.warm_up.requests.reset();
}

void resolve_profile_requests(ProfileFlags& flags) {
  load::Plan& plan = flags.run.plan;
  if (plan.target.url.empty()) plan.target.url = "http://localhost:8000";
  plan.target.ignore_eos = flags.ignore_eos.value_or(false);
  if (plan.workload.endpoint == workload::Endpoint::chat && !flags.legacy_max_tokens) {
    plan.target.max_tokens_field = "max_completion_tokens";
  }
  plan.seed = flags.seed ? *flags.seed : fresh_seed();

  if (plan.tokenizer == "builtin") {
    flags.run.without_tokenizer = true;
    peer_note("there is no built-in tokenizer, so lengths go by the server's counts");
  }
  choose_tokenizer(flags.run, plan.target.model);
  // Only the server knows its template, so a count that includes it is the server's.
  plan.count_with_tokenizer =
      !plan.tokenizer.empty() && !flags.server_token_count && !flags.apply_chat_template;
  if (flags.apply_chat_template) plan.calibrate = true;
}

// "artifacts/Qwen_Qwen3-0.6B-openai-chat-concurrency8"
std::string usual_artifact_dir(const load::Plan& plan) {
  std::string name = plan.target.model.empty() ? "model" : plan.target.model;
  std::ranges::replace(name, '/', '_');
  name += fmt::format("-openai-{}", workload::endpoint_name(plan.workload.endpoint));
  if (plan.pacing.fixed_schedule) return fmt::format("artifacts/{}-fixed_schedule", name);
  if (plan.pacing.concurrency) name += fmt::format("-concurrency{}", *plan.pacing.concurrency);
  if (plan.pacing.requests_per_s) name += "-request_rate" + python_float(*plan.pacing.requests_per_s);
  return "artifacts/" + name;
}

int run_profile(ProfileFlags& flags) {
  refuse_unhonoured_profile_flags(flags);
  resolve_profile_workload(flags);
  resolve_scenario(flags);
  resolve_profile_pacing(flags);
  resolve_profile_requests(flags);

  const std::string folder =
      flags.artifact_dir.empty() ? usual_artifact_dir(flags.run.plan) : flags.artifact_dir;
  require_writable_folder(folder);
  const auto files = report::aiperf_export(folder, flags.files);
  const store::StoredPoint point = run_as_peer(flags.run, *files);
  fmt::print("{}", flags.run.json ? pretty_json(files->summary()) : files->tables());
  std::fflush(stdout);
  fmt::print(stderr, "Exported to {}\n", printable(folder));
  return close_with_verdict(flags.run, point);
}

}  // namespace

void add_profile(Command& root) {
  Command command =
      root.subcommand("profile", "Run a load with the flags, defaults and files of 'aiperf profile'");
  auto& flags = command.options<ProfileFlags>();
  add_profile_flags(command, flags);
  command.action([&flags] { return run_profile(flags); });
}

}  // namespace wattmark::cli
