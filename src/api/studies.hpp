#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/parameters.hpp"
#include "api/results.hpp"
#include "planning/curves.hpp"
#include "planning/series.hpp"

// The planner's studies, kept until the store changes. A study is named by its label.
namespace wattmark::api {

// All the points of one study, of every run, invalid and superseded ones too.
struct StudyPoints {
  std::string label;
  planning::Places places;  // In Results::points(), oldest first.
};

const std::vector<StudyPoints>& study_points(Results& results);
// Throws NotFound.
const StudyPoints& study_points(Results& results, std::string_view label);
// Null for a point of an earlier attempt.
const StudyPoints* study_of_point(Results& results, store::PointId id);
// Measured before simulated; then the user's latest own measurement, else the most kinds of hardware.
// Throws NotFound if there are no points.
const StudyPoints& default_study(Results& results);

// Null if the selection leaves it no series. Unless that lists its overlays, they are every unofficial run,
// whatever its date. Throws InputError, or NotFound for a label that no study has.
const planning::Study* find_study(Results& results, std::string_view label,
                                  planning::Selection selection = {});

// The label in the parameter `study`, else the default study's.
std::string study_label(Results& results, const Parameters& parameters);

// The curves and standings of all of results.points().
const planning::Comparison& whole_comparison(Results& results);

}  // namespace wattmark::api
