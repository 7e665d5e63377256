#pragma once

#include <map>
#include <memory>
#include <string>

#include "records/request.hpp"
#include "records/summary.hpp"

namespace wattmark::load {

// Sums requests into step functions of time: concurrency, prefill and decode throughput, tokens in flight.
class TimeWeightedMeter {
 public:
  TimeWeightedMeter();
  ~TimeWeightedMeter();

  // Measured requests of any outcome, in any order.
  void add(const records::Request& request);
  // By AIPerf's tag. Empty if no request completed.
  std::map<std::string, records::TimeWeighted> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace wattmark::load
