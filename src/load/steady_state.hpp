#pragma once

#include <optional>
#include <vector>

#include "records/request.hpp"
#include "records/summary.hpp"

namespace wattmark::load {

// Throughput between the first completion (or the ramp's end, if later) and the last send. A request that
// lies across an edge counts by the share of its time inside.
class SteadyStateMeter {
 public:
  explicit SteadyStateMeter(Duration ramp) : ramp_(ramp) {}

  // Measured requests of any outcome, roughly in order of ending.
  void add(const records::Request& request);
  // Empty if the window holds less than one request's worth.
  std::optional<records::SteadyState> finish();

 private:
  struct Span {
    Duration sent, first_chunk, last_chunk;
    double part, input_tokens, output_tokens;
  };

  void count(const Span& span);

  Duration ramp_;
  std::optional<Duration> start_;
  Duration first_sent_ = Duration::max(), last_sent_{};
  std::vector<Span> open_;  // Those that may still reach past the last send.
  std::size_t sweep_at_ = 1024;
  double requests_ = 0, input_tokens_ = 0, output_tokens_ = 0;
  bool input_known_ = true;
};

}  // namespace wattmark::load
