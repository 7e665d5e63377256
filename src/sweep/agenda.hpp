#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "eval/gate.hpp"
#include "eval/task.hpp"
#include "matrix/case.hpp"
#include "store/catalog.hpp"
#include "sweep/search/goal.hpp"
#include "sweep/search/probe.hpp"
#include "sweep/time_left.hpp"

namespace wattmark::sweep {

// Or, if the case has a goal, a whole search.
struct PlannedPoint {
  const matrix::Level* level = nullptr;
  // Equal for two points just when one would repeat the other: the same case, server, requests and trace.
  std::string key;
  Effort effort;
  std::optional<store::PointId>
      kept;  // An earlier result that stands for it, or the last probe of a search that has ended.
  std::vector<search::Probe> probes;  // Those to go on from.
};

struct PlannedScore {
  std::uint32_t concurrency = 1;
  std::string key;
  std::optional<store::StoredEvaluation> kept;
};

struct PlannedCase {
  const matrix::Case* resolved = nullptr;
  std::vector<PlannedPoint> points;
  std::optional<search::Goal> goal;
  // Of the accuracy phase, from plan_accuracy().
  std::shared_ptr<const eval::Task> task;
  eval::Gate gate;
  std::vector<PlannedScore> scores;

  bool lacks_points() const;
  bool lacks_scores() const;
  std::vector<const matrix::Phase*> phases_left() const;
};

using Agenda = std::vector<PlannedCase>;

// Empty unless the case searches. Throws InputError.
std::optional<search::Goal> goal_of(const matrix::Case& resolved);

// Reads every trace and tokenizer, so that a fault in the last case's does not wait for the others to run.
// Throws InputError. The cases must outlive the agenda.
Agenda make_agenda(std::span<const matrix::Case> cases);

// Empty for a point that is no case's.
std::string_view point_key_of(const records::Point& point);

// Adds a stored probe to its search, and marks the search as kept if that has then ended.
void add_probe(const search::Goal& goal, const store::StoredPoint& stored, PlannedPoint& point);

// Marks the points that `stored` has a valid result for.
void keep_finished(Agenda& agenda, std::span<const store::StoredPoint> stored);

// The cases with only the phases and levels that are still to be run.
std::vector<matrix::Case> cases_left(const Agenda& agenda);

// What is stored of the case with each of its points. What is empty is left out.
json::object case_record(const matrix::Case& resolved, const PlannedPoint& point, const std::string& log_path,
                         const std::string& slurm_job);

}  // namespace wattmark::sweep
