#include "planning/first_token.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "planning/labels.hpp"
#include "planning/likeness.hpp"

namespace wattmark::planning {
namespace {

std::string entrant_of(const Series& series, const records::Catalog& catalog) {
  if (series.unofficial()) return "run " + label_of(series.sample->run);
  const std::string& hardware = series.sample->deployment.hardware;
  const records::Hardware* listed = catalog.find(hardware);
  if (listed != nullptr && !listed->vendor.empty()) return listed->vendor;
  return hardware.empty() ? "unknown hardware" : hardware;
}

// `ranked` has the best first.
CapResult under_cap(const std::vector<Winner>& ranked, double cap_s) {
  CapResult result{cap_s};
  std::set<std::pair<bool, std::string_view>> decided;
  for (const Winner& row : ranked) {
    const bool overlay = row.series->unofficial();
    if (row.ttft_s <= cap_s && decided.emplace(overlay, row.entrant).second)
      (overlay ? result.overlays : result.winners).push_back(row);
  }
  if (result.winners.size() > 1) {
    const double second = result.winners[1].usd_per_million_tokens;
    result.gap = (second - result.winners[0].usd_per_million_tokens) / second;
  }
  return result;
}

}  // namespace

FirstTokenQuery FirstTokenQuery::resolved(const records::Catalog& catalog) const {
  for (const double cap_s : caps_s) require_positive("a cap on TTFT", cap_s);
  const std::set<double> caps(caps_s.begin(), caps_s.end());
  if (caps.empty() || caps.size() > max_caps)
    throw InputError(fmt::format("there are {} caps on TTFT", caps.size()),
                     fmt::format("give 1 to {}", max_caps));
  if (floor_tokens_per_s) require_between("the floor on interactivity", *floor_tokens_per_s, 0, 1e9);
  return {{caps.begin(), caps.end()}, floor_tokens_per_s, tokens, tariff.resolved(catalog)};
}

double usual_floor(const Study& study) {
  return is_agentic(study.sample().workload) ? 150 : 35;
}

FirstTokenResult first_token_limits(const Study& study, std::span<const Setup> setups,
                                    const records::Catalog& catalog, const FirstTokenQuery& resolved) {
  FirstTokenResult result{resolved.floor_tokens_per_s.value_or(usual_floor(study))};
  std::map<std::pair<const Series*, const store::StoredPoint*>, const Setup*> setup_of;
  for (const Setup& setup : setups) {
    for (const store::StoredPoint* repeat : setup.valid) setup_of[{setup.series, repeat}] = &setup;
  }
  std::vector<Winner> ranked;
  bool any_ttft = false, any_cost = false;
  for (const Series& series : study.series) {
    const GpuCosts costs = costs_of(series, catalog, resolved.tariff);
    const std::string entrant = entrant_of(series, catalog);
    for (const Row& row : series.rows) {
      const Setup alone{.point = row.point, .valid = {row.point}};  // A search's short probe has no repeats.
      const auto found = setup_of.find({&series, row.point});
      const Setup& setup = found != setup_of.end() ? *found->second : alone;
      const auto ttft_s = setup.longest_ttft_s(study.tail), speed = setup.least_interactivity(study.tail);
      const auto cost = costs.at(rate_per_gpu(study, row, resolved.tokens)).usd_per_million_tokens;
      if (!(ttft_s > 0.0)) continue;
      any_ttft = true;
      if (!(cost > 0.0)) continue;
      any_cost = true;
      if (!speed) continue;
      if (!series.unofficial()) ++result.official_rows;
      if (*speed >= result.floor_tokens_per_s)
        ranked.push_back({entrant, &series, &row, *ttft_s, *speed, *cost});
    }
  }
  std::ranges::stable_sort(ranked, {}, [](const Winner& row) {
    return std::tuple(row.usd_per_million_tokens, row.ttft_s, -row.interactivity);
  });
  for (const double cap_s : resolved.caps_s) result.caps.push_back(under_cap(ranked, cap_s));

  const auto explain = [&](const char* reason, std::string explanation) {
    result.reason = reason;
    result.explanation = std::move(explanation);
  };
  if (!any_ttft) {
    explain("no-ttft", "no TTFT was reported");
  } else if (!any_cost) {
    explain("no-cost", "no point with a TTFT has both a price for its hardware and a throughput per GPU");
  } else if (ranked.empty()) {
    explain("nothing-meets-floor",
            fmt::format("nothing meets the floor of {} tokens/s per user", result.floor_tokens_per_s));
  } else if (result.caps.back().winners.empty() && result.caps.back().overlays.empty()) {
    explain("nothing-fits-cap", fmt::format("nothing fits the largest cap, {} s", resolved.caps_s.back()));
  }
  return result;
}

}  // namespace wattmark::planning
