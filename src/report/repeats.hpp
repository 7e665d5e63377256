#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/intervals.hpp"
#include "planning/places.hpp"
#include "report/measures.hpp"

// Points that measured the same thing, and what they say together.
namespace wattmark::report {

using Repeats = std::vector<const store::StoredPoint*>;

// Among one curve's own points, by load level and then age: the valid points of a level that one run
// measured, or that runs of one commit measured once each. Each has two or more.
std::vector<Repeats> repeats_on_curve(planning::Points points, const planning::Places& curve);

// Of the valid ones. Empty unless two have the figure.
std::optional<Estimate> mean_of(const Repeats& repeats, const Measure& measure);
// "512.30 ±1.2%", or "--".
std::string mean_text(const std::optional<Estimate>& mean);

// What `load --repeats` prints under its last point: a table of each figure's mean, interval and range.
std::string repeats_text(const Repeats& given);

// Null for fewer than two valid ones. Else count, confidence, and mean{}, low{} and high{}, which hold each
// figure where point_json() does. For points also point_ids[].
json::value repeats_json(const Repeats& repeats);
json::value repeats_json(std::span<const KeyedFigures> repeats);

// Sets out[part], at a measure's key. An infinite figure is null.
void put_figure(json::object& out, std::string_view part, std::string_view key, double figure);

}  // namespace wattmark::report
