#pragma once

#include <cstdint>
#include <optional>

#include "base/statistics.hpp"
#include "load/plan.hpp"
#include "load/steady_state.hpp"
#include "load/time_weighted.hpp"
#include "records/summary.hpp"

namespace wattmark::telemetry {
struct Benchmark;
}

namespace wattmark::load {

// Of a request that completed.
bool is_good(const records::Request& request, const GoodputLimits& limits);

// Sums a run's measured requests into its figures, in bounded memory. The verdict is not its job.
class Tally {
 public:
  Tally(const Plan& plan, bool agentic);

  void add(const records::Request& request);
  // Replies that came whole have no first token, so without `streamed` the figures that need one are absent.
  records::Summary finish(bool streamed);
  // The window of `duration_s` on the wall clock, and what the completed requests served in it.
  telemetry::Benchmark benchmark(WallTime origin) const;

 private:
  struct Totals {
    std::uint64_t input = 0, output = 0, chunks = 0, asked_input = 0;
  };
  struct Stretch {
    Duration first = Duration::max(), last = Duration::min();
    void cover(Duration from, Duration to);
  };

  void add_output(const records::Request& request, Totals& totals);
  void add_completed(const records::Request& request);
  void finish_tokens();
  void finish_rates();
  void finish_stream_figures();

  Pacing pacing_;
  GoodputLimits goodput_;
  bool agentic_;
  records::Summary summary_;
  Totals completed_, unfinished_;
  bool input_known_ = true, asked_input_known_ = true;
  records::TokenSource token_source_ = records::TokenSource::server;
  std::uint64_t good_ = 0, plays_ = 0;
  Stretch window_, plays_due_, plays_sent_;
  Samples ttft_, tpot_, gaps_, e2e_, second_token_, first_answer_, ttft_from_due_, e2e_from_due_,
      tpot_with_ttft_;
  Samples input_length_, output_length_, send_lag_, read_lag_;
  SteadyStateMeter steady_;
  TimeWeightedMeter time_weighted_;
};

}  // namespace wattmark::load
