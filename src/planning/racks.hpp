#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planning/housing.hpp"
#include "planning/places.hpp"
#include "planning/selection.hpp"
#include "power/meter.hpp"
#include "power/peak.hpp"

// How many whole racks a site's power holds. The budget and every figure are at the utility meter.
namespace wattmark::planning {

enum class RackBasis : std::uint8_t {
  provisioned,    // The price table's all-in figure, which has its cooling in it.
  modelled,       // The highest modelled mean of any point, with PUE and the reserve.
  observed_peak,  // The model at the highest GPU power that any point's telemetry saw, with PUE.
  metered_peak,   // A meter's highest reading, with PUE unless it sees the cooling.
};

constexpr auto words_of(RackBasis) {
  return std::to_array<std::string_view>({"provisioned", "modelled", "observed-peak", "metered-peak"});
}

struct SiteMeter {
  power::Derived<power::MeterPeak> peak;
  power::MeterBoundary boundary = power::MeterBoundary::ac;
  std::uint32_t gpus = 0;  // In the hosts that it feeds.
};

struct RacksQuery {
  double budget_w = 0;
  std::optional<std::uint32_t> gpus_per_rack;
  power::Options model{.workloads = power::Workloads::also_agentic};
  std::optional<SiteMeter> meter;  // Of the one hardware that is asked about.
};

struct RackFit {
  RackBasis basis = RackBasis::provisioned;
  // Why there are no figures: "no-power", "no-points", "no-pue", "light-load", "hotter-point", or the name of
  // a power::Reason.
  std::string reason, detail;

  std::optional<double> kw_per_gpu, kw_per_rack;
  std::optional<double> pue, reserve;  // Those that were multiplied in.
  std::optional<std::uint64_t> racks;  // Empty if the size of a rack is unknown.
  std::optional<std::uint64_t> gpus;   // In those racks, or else in all.
  std::optional<double> used_kw, left_kw;
  std::optional<std::uint64_t> hosts;         // That fit if the last rack may be part full; chassis only.
  std::optional<std::uint64_t> fewest_racks;  // At the wasteful end of the model's band.

  const store::StoredPoint* point = nullptr;  // That drew the most.
  std::size_t points = 0;                     // That it was chosen from.
  std::optional<double> gpu_board_w;          // What its sensors read, per GPU.
  bool outside_validated_workload = false;
  // A point whose GPUs drew a little more, but which the model refuses.
  const store::StoredPoint* hotter_point = nullptr;
};

struct RackCount {
  const records::Hardware* hardware = nullptr;
  Housing housing;
  std::vector<RackFit> fits;  // Provisioned first. The meter's only if there is one.
};

// For each hardware of the catalog that the selection names. Simulated points count only if the selection has
// no others. Throws InputError.
std::vector<RackCount> count_racks(Points points, const Selection& selection, const records::Catalog& catalog,
                                   const RacksQuery& query);

// power::estimate(), but part of a host is refused: nobody measured what the rest would draw.
power::Derived<power::Estimate> estimate_full_hosts(const records::Point& point,
                                                    const records::Catalog& catalog,
                                                    const power::Options& options);

}  // namespace wattmark::planning
