#pragma once

#include <optional>

#include "planning/cost.hpp"
#include "power/estimate.hpp"

// The keys that every plan's JSON shares.
namespace wattmark::report {

// A member of a struct that may be missing.
template <class Struct, class Member>
json::value part_of(const std::optional<Struct>& whole, Member Struct::*part) {
  return whole ? or_null(std::optional<double>((*whole).*part)) : json::value();
}

json::object study_json(const planning::Study& study);
json::object series_json(const planning::Series& series, const records::Catalog& catalog);
// In a series that several runs gave, a point's own run and date are the ones to cite.
void add_point_keys(json::object& out, const store::StoredPoint& point);

json::object tariff_json(const planning::Tariff& tariff, const records::Catalog& catalog);
void add_model_inputs(json::object& inputs, const power::Options& options, const records::Catalog& catalog);

}  // namespace wattmark::report
