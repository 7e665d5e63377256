#pragma once

#include <optional>
#include <string>

#include "cli/peer_flags.hpp"
#include "report/peers/aiperf.hpp"

namespace wattmark::cli {

// What `aiperf profile`'s flags say. Those that map straight onto the plan write to it.
struct ProfileFlags {
  PeerRun run;
  std::optional<bool> ignore_eos;
  bool legacy_max_tokens = false, server_token_count = false, apply_chat_template = false;

  std::uint32_t isl = 550;
  std::optional<std::uint32_t> osl, prefix_length, prefix_pool, system_prompt_length;
  double isl_deviation = 0, osl_deviation = 0;
  std::optional<double> range_ratio;
  RangeStyle range_style = RangeStyle::around;
  double turn_delay_ms = 0, turn_delay_deviation_ms = 0, turn_delay_ratio = 1;
  std::optional<std::uint64_t> entries, seed;
  std::string sampling;

  std::optional<bool> fixed_schedule;
  std::optional<load::Arrivals> arrivals;
  std::optional<double> smoothness, concurrency_ramp_s, rate_ramp_s;
  bool agentx = false, unsafe_override = false;

  std::string artifact_dir;
  report::AiperfOptions files;
};

// Also sets AIPerf's defaults.
void add_profile_flags(Command& command, ProfileFlags& flags);

void refuse_unhonoured_profile_flags(const ProfileFlags& flags);

}  // namespace wattmark::cli
