#include <fmt/core.h>

#include "base/json_absent.hpp"
#include "power/estimate.hpp"

// An estimate in words and in JSON.
namespace wattmark::power {
namespace {

json::array runs_json(const std::vector<ModelRun>& runs) {
  json::array out;
  for (const ModelRun& run : runs) {
    json::object entry = to_json(run.breakdown);
    entry["gpu_w"] = or_null(run.input.gpu_w);
    entry["grace_w"] = or_null(run.input.grace_w);
    entry["module_w"] = or_null(run.input.module_w);
    out.emplace_back(std::move(entry));
  }
  return out;
}

json::object band_json(const Band& band) {
  json::array ranges;
  for (const records::FigureRange& range : band.ranges) {
    ranges.emplace_back(json::object{{"figure", range.figure},
                                     {"value", range.value},
                                     {"low", range.low},
                                     {"high", range.high},
                                     {"origin", name_of(range.origin)}});
  }
  return {{"low", to_json(band.low)},
          {"high", to_json(band.high)},
          {"origin", band.origin},
          {"may_overload", band.may_overload},
          {"ranges", ranges},
          {"low_runs", runs_json(band.low_runs)},
          {"high_runs", runs_json(band.high_runs)}};
}

std::string band_note(const std::optional<Band>& band) {
  if (!band) return "No constant of this profile has a range, so its uncertainty is unknown.";
  std::string ranges = fmt::format("a mix of ranges ({})", band->origin);
  if (band->origin == "published") ranges = "the published ranges of the unconfirmed constants";
  if (band->origin == "assumed") ranges = "ranges that wattmark assumes, as none is published for a chassis";
  if (band->origin == "user") ranges = "your own ranges";
  return fmt::format("The band spans {}. It leaves out sensor error and PUE.", ranges);
}

}  // namespace

std::vector<std::string> notes_on(const Estimate& estimate) {
  std::vector<std::string> notes;
  const auto note_if = [&](bool applies, const char* sentence) {
    if (applies) notes.emplace_back(sentence);
  };
  note_if(estimate.simulated, "Simulated: these watts belong to a simulated engine, not a real deployment.");
  notes.emplace_back(
      "Modelled mean power, from a draft model not checked against a wall meter. It is no peak rating.");
  notes.push_back(band_note(estimate.band));
  note_if(estimate.band && estimate.band->may_overload,
          "At the top of the band the supplies would be overloaded.");
  note_if(estimate.outside_validated_workload,
          "Outside the validated workload (8192 in, 1024 out): the fixed loads may not hold.");
  note_if(estimate.extrapolated,
          "Extrapolated: a host's other GPUs are taken to draw as the measured ones, which bear only their "
          "share.");
  note_if(estimate.single_host_assumed,
          "One engine on one host was assumed, as the topology is not recorded.");
  note_if(estimate.equal_load_assumed, "Equal load was assumed on all hosts, as only their total is known.");
  note_if(estimate.topology == TopologyBasis::nvl72_trays,
          "The whole rack is taken to be loaded like these trays.");
  notes.emplace_back("Hosts without GPUs and the external network are not included.");
  return notes;
}

json::object to_json(const Totals& totals) {
  return {{"ac_w", totals.ac_w},
          {"facility_w", totals.facility_w},
          {"ac_per_gpu_w", totals.ac_per_gpu_w},
          {"facility_per_gpu_w", totals.facility_per_gpu_w}};
}

json::object to_json(const Derived<Estimate>& estimate) {
  if (const auto* refusal = std::get_if<Refusal>(&estimate))
    return {{"status", name_of(refusal->reason)}, {"detail", refusal->detail}};
  const auto& result = std::get<Estimate>(estimate);
  json::object out{{"status", "ok"}, {"label", "modelled"}};
  for (const auto& total : to_json(result.totals)) out[total.key()] = total.value();
  out["band"] = result.band ? json::value(band_json(*result.band)) : json::value();
  out["pue"] = result.pue;
  out["gpus"] = result.gpus;
  out["gpus_per_unit"] = result.gpus_per_unit;
  out["unit_count"] = result.units.size();
  out["topology_basis"] = name_of(result.topology);
  out["coverage"] = result.extrapolated ? "extrapolated" : "full";
  out["measured_basis"] = name_of(result.basis);
  out["measured_basis_label"] = describe(result.basis);
  out["sensor_kind"] = text_or_null(sensor_of(result.basis));
  out["telemetry_mark"] = text_or_null(result.telemetry_mark);
  out["equal_load_assumed"] = result.equal_load_assumed;
  out["single_host_assumed"] = result.single_host_assumed;
  out["outside_validated_workload"] = result.outside_validated_workload;
  out["simulated"] = result.simulated;
  out["profile"] = result.provenance.profile;
  out["revision"] = result.provenance.revision;
  out["sha256"] = result.provenance.sha256;
  json::array units;
  for (const Unit& unit : result.units) {
    units.emplace_back(json::object{{"host", text_or_null(unit.host)},
                                    {"role", text_or_null(unit.role)},
                                    {"measured_gpus", unit.measured_gpus},
                                    {"gpu_input_w", or_null(unit.gpu_input_w)}});
  }
  out["units"] = std::move(units);
  out["runs"] = runs_json(result.runs);
  const std::vector<std::string> notes = notes_on(result);
  out["notes"] = json::array(notes.begin(), notes.end());
  return out;
}

}  // namespace wattmark::power
