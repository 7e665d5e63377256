#pragma once

#include <optional>
#include <string>

#include "load/endpoint.hpp"
#include "load/gate.hpp"
#include "workload/filler.hpp"

namespace wattmark::load {

struct CalibrationResult {
  std::optional<workload::Calibration> calibration;
  std::string problem;  // Why there is none.
};

// Learns how the server counts filler, from its usage for two prompts of different length.
CalibrationResult calibrate(const Endpoint& endpoint, const workload::Filler& filler,
                            std::uint32_t typical_tokens, std::uint64_t seed, TokenBudget& budget,
                            const StopFlag& stop);

}  // namespace wattmark::load
