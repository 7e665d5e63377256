#pragma once

#include <cstdint>
#include <optional>

#include "records/request.hpp"
#include "records/summary.hpp"

namespace wattmark::load {

struct JudgingRules {
  double max_failure_share = 0.01;
  bool agentic = false;
  bool fixed_length = false;           // The server was told to ignore the end-of-text token.
  double template_tokens = 0;          // What the server puts around every prompt, if known.
  std::optional<std::uint32_t> lanes;  // Of a closed loop.
  double ramp_s = 0;
};

// Says whether a run's figures can be trusted, and what to know of them.
class Judge {
 public:
  explicit Judge(const JudgingRules& rules) : rules_(rules) {}

  void add(const records::Request& request);
  // Adds to the reasons and warnings that the summary already has, and sets `valid` and `client_bound`.
  void rule_on(records::Summary& summary) const;

 private:
  void add_completed(const records::Request& request);
  void rule_on_failures(records::Summary& summary) const;
  void rule_on_client(records::Summary& summary) const;
  void warn_of_tokens(records::Summary& summary) const;
  void warn_of_light_load(records::Summary& summary) const;

  JudgingRules rules_;
  std::uint64_t late_ = 0, in_doubt_ = 0, plays_ = 0;
  Duration worst_lateness_{};
  std::uint64_t short_replies_ = 0, short_tokens_ = 0, short_asked_ = 0;
  std::uint64_t unplanned_hits_ = 0, unplanned_tokens_ = 0;
};

}  // namespace wattmark::load
