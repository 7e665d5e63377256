#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "planning/cost.hpp"
#include "planning/setups.hpp"

// The cheapest measured point that gives its first token in time. Nothing is interpolated.
namespace wattmark::planning {

constexpr std::size_t max_caps = 8;

struct FirstTokenQuery {
  std::vector<double> caps_s{2, 5, 10, 15, 20};
  std::optional<double> floor_tokens_per_s;  // Of interactivity. By default 150 for agentic work, else 35.
  Tokens tokens = Tokens::total;
  Tariff tariff;

  // With its caps sorted and each there once. Throws InputError.
  FirstTokenQuery resolved(const records::Catalog& catalog) const;
};

struct Winner {
  // The vendor; for hardware without one, the hardware; for an overlay, its run.
  std::string entrant;
  const Series* series = nullptr;
  const Row* row = nullptr;
  double ttft_s = 0, interactivity = 0;  // Each of the repeat where it was worst.
  double usd_per_million_tokens = 0;
};

struct CapResult {
  double cap_s = 0;
  std::vector<Winner> winners, overlays;  // The cheapest first.
  std::optional<double> gap;              // The share by which the first of `winners` undercuts the second.
};

struct FirstTokenResult {
  double floor_tokens_per_s = 0;
  std::vector<CapResult> caps;
  std::size_t official_rows = 0;  // That have a TTFT, a cost and an interactivity.
  // Why nothing wins at any cap: "no-ttft", "no-cost", "nothing-meets-floor" or "nothing-fits-cap".
  std::string reason, explanation;
};

double usual_floor(const Study& study);

// A cap and the floor must hold in every valid repeat, of which the study's `setups` tell.
FirstTokenResult first_token_limits(const Study& study, std::span<const Setup> setups,
                                    const records::Catalog& catalog, const FirstTokenQuery& resolved);

}  // namespace wattmark::planning
