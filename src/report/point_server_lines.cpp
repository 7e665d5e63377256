#include "report/point_server_lines.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "report/table.hpp"

namespace wattmark::report {
namespace {

struct ServerPhrase {
  std::string_view key, before, after;
};

constexpr std::array<std::array<ServerPhrase, 4>, 5> server_phrases{{
    {{{"finished_requests", "", " finished"},
      {"preempted_requests", "", " preempted"},
      {"prompt_tokens", "", " prompt tokens"},
      {"generated_tokens", "", " generated tokens"}}},
    {{{"mean_running_requests", "", " running on average"},
      {"max_running_requests", "", " at most"},
      {"mean_waiting_requests", "", " waiting on average"},
      {"max_waiting_requests", "", " at most"}}},
    {{{"mean_kv_cache_usage_ratio", "KV cache ", " full on average"},
      {"max_kv_cache_usage_ratio", "", " at most"},
      {"prefix_cache_hit_ratio", "", " prefix cache hits"},
      {"mean_reported_prefix_cache_hit_ratio", "", " on its gauge of cache hits"}}},
    {{{"mean_queue_ms", "mean queue ", " ms"},
      {"mean_ttft_ms", "mean TTFT ", " ms"},
      {"mean_itl_ms", "mean token gap ", " ms"},
      {"mean_e2e_ms", "mean end to end ", " ms"}}},
    {{{"speculative_draft_tokens", "", " draft tokens"}, {"speculative_accepted_tokens", "", " accepted"}}},
}};

std::string server_figure(std::string_view key, double value) {
  if (key.ends_with("_ratio")) return fmt::format("{:.1f}%", 100 * value);
  return value == std::floor(value) ? fmt::format("{}", value) : figure_text(value);
}

}  // namespace

std::vector<std::string> server_lines(const std::map<std::string, double>& figures) {
  // With several endpoints, each key starts with its URL and a space.
  std::set<std::string> prefixes;
  for (const auto& [key, value] : figures) prefixes.insert(key.substr(0, key.rfind(' ') + 1));

  std::vector<std::string> lines;
  for (const std::string& prefix : prefixes) {
    if (!prefix.empty()) lines.emplace_back(trimmed(prefix));
    for (const auto& phrases : server_phrases) {
      std::vector<std::string> parts;
      for (const auto& [key, before, after] : phrases) {
        const auto found = figures.find(prefix + std::string(key));
        if (found == figures.end()) continue;
        parts.push_back(fmt::format("{}{}{}", before, server_figure(key, found->second), after));
      }
      if (!parts.empty()) lines.push_back((prefix.empty() ? "" : "  ") + joined(parts, ", "));
    }
  }
  return lines;
}

}  // namespace wattmark::report
