#include "sweep/agenda.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/sha256.hpp"
#include "base/text.hpp"
#include "matrix/listing.hpp"
#include "sweep/case_power.hpp"
#include "sweep/search/search.hpp"
#include "workload/tokenizer.hpp"
#include "workload/workload.hpp"

namespace wattmark::sweep {
namespace {

constexpr std::string_view key_field = "point_key";

std::string key_of(const PlannedCase& planned, load::Plan plan, const records::WorkloadShape& shape,
                   std::uint32_t repeat) {
  const matrix::Case& resolved = *planned.resolved;
  // The deployment has the URL of a server that is not ours, and a fresh seed says nothing.
  plan.target.url = "http://127.0.0.1";
  plan.seed = 0;
  // The other fields follow from these, and keys in stores that were written without them must still match.
  const json::object described = records::to_json(resolved.deployment);
  json::object deployment;
  for (const char* field : {"model", "hardware", "engine", "precision", "gpus", "prefill_gpus", "decode_gpus",
                            "settings", "simulated"})
    deployment[field] = described.at(field);
  json::value identity = json::array{resolved.name, deployment, records::to_json(shape), load::to_json(plan),
                                     or_null(resolved.seed)};
  if (repeat > 1) identity.as_array().emplace_back(repeat);
  // Its probes serve a search with another bound, precision or budget just as well.
  if (planned.goal) {
    identity.as_array().emplace_back(name_of(planned.goal->over));
    for (const report::Slo& limit : planned.goal->limits) identity.as_array().emplace_back(limit.text());
  }
  resolved.secrets->hide_in(identity);
  return sha256_hex(compact_json(identity));
}

// Many cases replay one large trace, which is read once.
class Surveys {
 public:
  struct Survey {
    records::WorkloadShape shape;
    std::optional<std::uint64_t> size;
  };

  const Survey& of(load::Plan plan) {
    plan.target.url = "http://127.0.0.1";
    const std::string spec = compact_json(load::to_json(plan).at("workload"));
    if (const auto known = surveys_.find(spec); known != surveys_.end()) return known->second;
    const auto workload = workload::make_workload(plan.workload, nullptr);
    return surveys_[spec] = {workload->shape(), workload->size()};
  }

 private:
  std::map<std::string, Survey> surveys_;
};

PlannedCase plan_case(const matrix::Case& resolved, Surveys& surveys) {
  const auto& survey = surveys.of(matrix::plan_for(resolved, resolved.levels.front()));
  PlannedCase planned{.resolved = &resolved, .goal = goal_of(resolved)};
  for (const matrix::Level& level : resolved.levels) {
    const load::Plan plan = matrix::plan_for(resolved, level);
    const auto shape = level.input ? records::WorkloadShape{} : survey.shape;
    planned.points.push_back(
        {&level, key_of(planned, plan, shape, level.repeat), effort_of(plan, survey.size)});
  }
  return planned;
}

}  // namespace

bool PlannedCase::lacks_points() const {
  return std::ranges::any_of(points, [](const PlannedPoint& point) { return !point.kept; });
}

bool PlannedCase::lacks_scores() const {
  return std::ranges::any_of(scores, [](const PlannedScore& score) { return !score.kept; });
}

std::vector<const matrix::Phase*> PlannedCase::phases_left() const {
  std::vector<const matrix::Phase*> left;
  for (const matrix::Phase& phase : resolved->phases) {
    if (phase.kind == matrix::PhaseKind::benchmark ? lacks_points() : lacks_scores()) left.push_back(&phase);
  }
  return left;
}

std::optional<search::Goal> goal_of(const matrix::Case& resolved) {
  if (!resolved.search) return std::nullopt;
  try {
    return search::make_goal(*resolved.search, matrix::unseeded_plan(resolved, resolved.levels.front()),
                             records_power(resolved), resolved.deployment.gpus.has_value());
  } catch (const InputError& error) {
    throw InputError(error.where().file.empty() ? resolved.where : error.where(), error.problem(),
                     error.remedy());
  }
}

Agenda make_agenda(std::span<const matrix::Case> cases) {
  Agenda agenda;
  std::set<std::string> tokenizers{""};
  Surveys surveys;
  for (const matrix::Case& resolved : cases) {
    if (resolved.refusal) throw InputError(*resolved.refusal);
    if (resolved.points() == 0) {
      agenda.push_back({&resolved});
      continue;
    }
    try {
      collectors::check(power_settings(resolved));
      if (tokenizers.insert(resolved.plan.tokenizer).second)
        workload::load_tokenizer(resolved.plan.tokenizer);
      agenda.push_back(plan_case(resolved, surveys));
    } catch (const InputError& error) {
      if (!error.where().file.empty()) throw;
      throw InputError(resolved.where,
                       fmt::format("case '{}': {}", printable(resolved.name), error.problem()),
                       error.remedy());
    }
  }
  return agenda;
}

std::string_view point_key_of(const records::Point& point) {
  const json::value* record = point.plan.if_contains("case");
  return record != nullptr ? string_member(*record, key_field).value_or("") : "";
}

void add_probe(const search::Goal& goal, const store::StoredPoint& stored, PlannedPoint& point) {
  const auto probe = search::probe_of(stored);
  if (!probe || std::ranges::count(point.probes, probe->point_id, &search::Probe::point_id) > 0) return;
  search::replay(*probe, point.probes);
  point.kept = search::outcome_of(goal, point.probes).is_answer() ? probe->point_id : std::nullopt;
}

void keep_finished(Agenda& agenda, std::span<const store::StoredPoint> stored) {
  std::map<std::string_view, store::PointId> any, with_power;
  for (const store::StoredPoint& point : stored) {
    if (!point.summary.verdict.valid) continue;
    any[point_key_of(point)] = point.id;
    if (point.summary.power && point.summary.power->power_valid == true)
      with_power[point_key_of(point)] = point.id;
  }
  for (PlannedCase& planned : agenda) {
    if (planned.goal) {
      for (PlannedPoint& point : planned.points) {
        for (const store::StoredPoint& one : stored) {
          if (point_key_of(one) == point.key) add_probe(*planned.goal, one, point);
        }
      }
      continue;
    }
    const auto& latest =
        planned.resolved->power.required && records_power(*planned.resolved) ? with_power : any;
    for (PlannedPoint& point : planned.points) {
      if (const auto found = latest.find(point.key); found != latest.end()) point.kept = found->second;
    }
  }
}

std::vector<matrix::Case> cases_left(const Agenda& agenda) {
  std::vector<matrix::Case> cases;
  for (const PlannedCase& planned : agenda) {
    const auto phases = planned.phases_left();
    if (phases.empty()) continue;
    matrix::Case& left = cases.emplace_back(*planned.resolved);
    left.phases.clear();
    for (const matrix::Phase* phase : phases) left.phases.push_back(*phase);
    if (!planned.lacks_points()) continue;
    left.levels.clear();
    for (const PlannedPoint& point : planned.points) {
      if (!point.kept) left.levels.push_back(*point.level);
    }
  }
  return cases;
}

json::object case_record(const matrix::Case& resolved, const PlannedPoint& point, const std::string& log_path,
                         const std::string& slurm_job) {
  json::object record = matrix::to_json(resolved);
  record.erase("deployment");  // The point has it.
  record.erase("cannot_run");
  record[key_field] = point.key;
  if (!resolved.invocation.empty()) record["invocation"] = resolved.invocation;
  if (!log_path.empty()) record["log"] = log_path;
  if (!slurm_job.empty()) record["slurm_job"] = slurm_job;
  return record;
}

}  // namespace wattmark::sweep
