#include "power/boundaries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "power/admission.hpp"

namespace wattmark::power {
namespace {

BoundaryFigures measured_boundary(const records::Point& point) {
  const auto refuse = [](const char* detail) { return Refusal{Reason::no_valid_telemetry, detail}; };
  if (!point.summary.power) return {refuse("no power was recorded"), refuse("no power was recorded")};
  const records::MeasuredPower& power = *point.summary.power;
  if (power.power_valid == false) return {refuse("the power is not valid"), refuse("the power is not valid")};

  BoundaryFigures figures{refuse("avg_power_w is missing or not above 0"),
                          refuse("joules_per_output_token is missing or not above 0")};
  if (is_positive(power.avg_power_w)) figures.w_per_gpu = Figure{power.avg_power_w.value()};
  if (!is_positive(power.joules_per_output_token)) return figures;
  if (power.power_metric_schema_version == records::power_schema_version ||
      point.deployment.topology.disaggregated == false) {
    figures.joules_per_output_token = Figure{power.joules_per_output_token.value()};
  } else {
    figures.joules_per_output_token = refuse("its energy is not of version 2, so it may cover one role only");
  }
  return figures;
}

Refusal lacks_figure(const records::Point& point, std::string_view key) {
  const std::string& hardware = point.deployment.hardware;
  return {Reason::no_hardware_figure, hardware.empty()
                                          ? "the hardware is not recorded"
                                          : fmt::format("'{}' has no {}", printable(hardware, 64), key)};
}

BoundaryFigures provisioned_boundary(const records::Point& point, std::optional<double> w_per_gpu,
                                     std::string_view key) {
  if (!w_per_gpu) return {lacks_figure(point, key), lacks_figure(point, key)};
  const Figure watts{*w_per_gpu};
  const std::uint32_t gpus = point.deployment.gpus.value_or(0);
  if (gpus == 0) return {watts, Refusal{Reason::gpu_count_unknown, "the number of GPUs is not recorded"}};
  if (!is_positive(point.summary.output_tokens_per_s))
    return {watts, Refusal{Reason::no_throughput, "the deployment's output tokens/s is unknown or 0"}};
  return {watts, Figure{*w_per_gpu * gpus / point.summary.output_tokens_per_s.value()}};
}

BoundaryFigures modelled_boundary(const BoundaryFigures& measured, const Derived<Estimate>& modelled) {
  if (const auto* refusal = std::get_if<Refusal>(&modelled)) return {*refusal, *refusal};
  const auto* mean = std::get_if<Figure>(&measured.w_per_gpu);
  if (mean == nullptr) return {measured.w_per_gpu, measured.w_per_gpu};
  const auto& result = std::get<Estimate>(modelled);
  Figure watts{result.totals.facility_per_gpu_w};
  if (result.band) {
    watts.low = result.band->low.facility_per_gpu_w;
    watts.high = result.band->high.facility_per_gpu_w;
  }
  const auto* joules = std::get_if<Figure>(&measured.joules_per_output_token);
  if (joules == nullptr) return {watts, measured.joules_per_output_token};
  const auto at_meter = [&](double w_per_gpu) { return joules->value * w_per_gpu / mean->value; };
  Figure energy{at_meter(watts.value)};
  if (watts.low && watts.high) {
    energy.low = at_meter(*watts.low);
    energy.high = at_meter(*watts.high);
  }
  return {watts, energy};
}

json::object boundary_json(const BoundaryFigures& figures, bool banded) {
  json::object out, low, high, absent;
  for (const auto& [key, derived] : {std::pair{"w_per_gpu", &figures.w_per_gpu},
                                     {"joules_per_output_token", &figures.joules_per_output_token}}) {
    const auto* figure = std::get_if<Figure>(derived);
    out[key] = figure ? json::value(figure->value) : json::value();
    low[key] = figure ? or_null(figure->low) : json::value();
    high[key] = figure ? or_null(figure->high) : json::value();
    if (figure == nullptr) absent[key] = to_json(std::get<Refusal>(*derived));
  }
  if (banded) {
    out["low"] = std::move(low);
    out["high"] = std::move(high);
  }
  out["absent"] = std::move(absent);
  return out;
}

}  // namespace

std::string_view name_of(Boundary boundary) {
  constexpr std::array names{"gpu-measured", "gpu-provisioned", "utility-provisioned", "utility-modeled"};
  return names.at(static_cast<std::size_t>(boundary));
}

Boundaries boundaries_of(const records::Point& point, const records::Catalog& catalog,
                         const Derived<Estimate>& modelled) {
  std::optional<double> tdp_w, all_in_w;
  if (const records::Hardware* hardware = catalog.find(point.deployment.hardware)) {
    tdp_w = hardware->tdp_w;
    if (hardware->all_in_kw) all_in_w = *hardware->all_in_kw * 1000;
  }
  const BoundaryFigures measured = measured_boundary(point);
  Boundaries result{.figures = {measured, provisioned_boundary(point, tdp_w, "tdp_w"),
                                provisioned_boundary(point, all_in_w, "all_in_kw in " + catalog.price_table),
                                modelled_boundary(measured, modelled)},
                    .percent_of_tdp = measured.w_per_gpu};
  if (const auto* mean = std::get_if<Figure>(&measured.w_per_gpu)) {
    result.percent_of_tdp =
        tdp_w ? Derived<Figure>(Figure{100 * mean->value / *tdp_w}) : lacks_figure(point, "tdp_w");
  }
  const bool has_figure = std::holds_alternative<Figure>(measured.w_per_gpu) ||
                          std::holds_alternative<Figure>(measured.joules_per_output_token);
  result.unvalidated = has_figure && !point.summary.power.value().power_valid.has_value();
  return result;
}

json::object to_json(const Boundaries& boundaries) {
  json::object out;
  for (const Boundary boundary : all_boundaries) {
    std::string key(name_of(boundary));
    std::ranges::replace(key, '-', '_');
    out[key] = boundary_json(boundaries.at(boundary), boundary == Boundary::utility_modeled);
  }
  const auto* percent = std::get_if<Figure>(&boundaries.percent_of_tdp);
  out["percent_of_tdp"] = percent ? json::value(percent->value) : json::value();
  out["unvalidated"] = boundaries.unvalidated;
  return out;
}

}  // namespace wattmark::power
