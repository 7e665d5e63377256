#pragma once

#include "records/point.hpp"

namespace wattmark::report {

// What a peer's format has no place for, and no reader should miss. It goes under the key "wattmark".
inline json::object provenance_json(const records::Point& point) {
  const json::object summary = records::to_json(point.summary);
  return {{"verdict", summary.at("verdict")},
          {"simulated", point.deployment.simulated},
          {"requests", summary.at("requests")},
          {"token_source", summary.at("token_source")},
          {"workload", records::to_json(point.workload)},
          {"server_metrics", summary.at("server_metrics")}};
}

}  // namespace wattmark::report
