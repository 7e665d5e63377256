#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "power/estimate.hpp"

// Four answers to "what does it draw?", from the GPU's sensor to the site's meter.
namespace wattmark::power {

enum class Boundary : std::uint8_t { gpu_measured, gpu_provisioned, utility_provisioned, utility_modeled };

constexpr std::array all_boundaries{Boundary::gpu_measured, Boundary::gpu_provisioned,
                                    Boundary::utility_provisioned, Boundary::utility_modeled};

// "gpu-measured", "gpu-provisioned", "utility-provisioned" or "utility-modeled".
std::string_view name_of(Boundary boundary);

struct Figure {
  double value = 0;
  std::optional<double> low, high;  // The band of a modelled figure.
};

struct BoundaryFigures {
  Derived<Figure> w_per_gpu, joules_per_output_token;
};

struct Boundaries {
  std::array<BoundaryFigures, all_boundaries.size()> figures;
  Derived<Figure> percent_of_tdp;
  bool unvalidated = false;  // The measured figures came with no verdict.

  const BoundaryFigures& at(Boundary boundary) const {
    return figures.at(static_cast<std::size_t>(boundary));
  }
};

// `modelled` is estimate() of the same point. A missing input removes only the figures that need it.
Boundaries boundaries_of(const records::Point& point, const records::Catalog& catalog,
                         const Derived<Estimate>& modelled);

// {gpu_measured, gpu_provisioned, utility_provisioned, utility_modeled, percent_of_tdp, unvalidated}. Each of
// the four has w_per_gpu and joules_per_output_token, or null and absent{KEY: {reason, detail}};
// utility_modeled adds low{} and high{} with the same two keys.
json::object to_json(const Boundaries& boundaries);

}  // namespace wattmark::power
