#include "ingest/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "ingest/power_logs.hpp"
#include "records/point_key.hpp"

namespace wattmark::ingest {
namespace {

// A job's own rows beat copies, and a retry beats the job that it repeats.
auto rank_of(const File& file) {
  const bool job = file.kind() == ArtifactKind::job_results;
  return std::tuple(job, file.kind() != ArtifactKind::collected_results,
                    job ? file.artifact->created_at : std::nullopt, job ? file.artifact->id : std::nullopt);
}

void settle_clash(RunWork& work, Candidate& earlier, Candidate& later, Outcome& outcome) {
  const bool same_file = earlier.item == later.item;
  if (!same_file && later.read->partial) return;  // It only adds figures.
  const bool earlier_wins = rank_of(earlier.item->file) > rank_of(later.item->file);
  Candidate& loser = earlier_wins ? later : earlier;
  const File& winner = (earlier_wins ? earlier : later).item->file;
  const File& lost = loser.item->file;
  loser.stands = false;

  const bool retry = lost.kind() == ArtifactKind::job_results && lost.artifact != winner.artifact;
  const bool copy = !same_file && lost.kind() == ArtifactKind::collected_results;
  ++work.rows[loser.item].skipped[retry ? "retried" : copy ? "copy_of_a_job_row" : "same_key_as_a_later_row"];
  if (copy || (retry && rank_of(lost) != rank_of(winner))) return;
  outcome.warnings.push_back(
      {lost.shown, 0,
       fmt::format("{} has the same key and takes its place: {}", same_file ? "a later row" : winner.shown,
                   loser.key),
       retry       ? "to go by age rather than by name, also give GitHub's JSON list of the run's artifacts"
       : same_file ? ""
                   : "if they are different deployments, ingest each with its own flags or --fingerprint"});
}

void settle_clashes(RunWork& work, Outcome& outcome) {
  std::map<std::string, Candidate*> standing;
  for (Candidate& candidate : work.points) {
    Candidate*& holder = standing[candidate.key];
    if (holder != nullptr) settle_clash(work, *holder, candidate, outcome);
    if (candidate.stands) holder = &candidate;
  }
  std::set<std::string> keys;
  decltype(work.evaluations) last_of_each;
  for (auto at = work.evaluations.rbegin(); at != work.evaluations.rend(); ++at) {
    const std::string key = records::evaluation_key(at->second);
    if (keys.insert(key).second) {
      last_of_each.push_back(std::move(*at));
    } else {
      ++work.rows[at->first].skipped["same_key_as_a_later_row"];
      outcome.warnings.push_back(
          {at->first->file.shown, 0, "a later result has the same key and takes its place: " + key, ""});
    }
  }
  std::ranges::reverse(last_of_each);
  work.evaluations = std::move(last_of_each);
}

class RunSorter {
 public:
  RunSorter(const Options& options, Outcome& outcome) : options_(&options), outcome_(&outcome) {}

  std::vector<RunWork> sort(std::deque<Item>& items, PowerLogReader& power_logs) && {
    for (Item& item : items) {
      if (item.role == Role::results) add_results(item);
    }
    share_out_power_logs(items, power_logs);
    for (Item& item : items) {
      if (item.role == Role::server_log && !item.file.artifact) item.named_after = namesake_of(item.file);
      add_other(item);
    }
    std::vector<RunWork> sorted;
    for (auto& [id, work] : runs_) {
      settle_clashes(work, *outcome_);
      sorted.push_back(std::move(work));
    }
    return sorted;
  }

 private:
  RunWork& work_for(const records::Run& run, const Item& item) {
    const auto [at, added] = runs_.try_emplace({run.id, run.attempt});
    RunWork& work = at->second;
    if (added) {
      work.run = run;
      work.named = run.id != item.sha256;
    }
    if (run.date && (!work.run.date || *run.date < *work.run.date)) work.run.date = run.date;
    if (options_->run.date && item.reading.format != "atom_history") work.run.date = options_->run.date;
    if (work.run.url.empty()) work.run.url = run.url;
    work.add(item);
    return work;
  }

  void add_results(Item& item) {
    Reading& reading = item.reading;
    ++outcome_->files[reading.format];
    add_to(*outcome_, {.rows = reading.rows, .unknown_names = reading.unknown_names});
    for (const std::string& warning : reading.warnings)
      outcome_->warnings.push_back({item.file.shown, 0, warning, ""});

    std::set<RunWork*> fed;
    for (ReadPoint& read : reading.points) {
      RunWork& work = work_for(read.point.run, item);
      work.points.push_back({&read, &item, records::point_key(read.point)});
      fed.insert(&work);
    }
    for (records::Evaluation& evaluation : reading.evaluations)
      work_for(evaluation.run, item).evaluations.emplace_back(&item, std::move(evaluation));
    for (records::NamedFigure& figure : reading.figures)
      work_for(figure.run, item).figures.push_back(std::move(figure));
    for (const LeftOutRow& row : reading.left_out) {
      RunWork& work = work_for(row.run, item);
      ++(row.kind == LeftOut::failed ? work.rows[&item].failed : work.rows[&item].skipped[row.reason]);
      if (row.kind == LeftOut::failed) ++outcome_->failed_rows[row.reason];
      fed.insert(&work);
    }
    if (!reading.reliability.empty()) add_reliability(item);
    if (reading.rows == 0 && !item.run.id.empty()) work_for(item.run, item);

    for (RunWork* work : fed) {
      if (item.file.kind() == ArtifactKind::job_results)
        runs_of_job_[{item.file.artifact->container, item.file.artifact->suffix}].insert(work);
      runs_of_folder_[std::string(item.file.folder())].insert(work);
    }
    if (reading.points.empty()) return;
    results_by_name_[{item.file.folder(), item.file.stem()}] = &item;
    runs_of_item_[&item] = std::move(fed);
  }

  // Each file of a folder may be a run of its own, and would then keep a copy of every other's log.
  void share_out_power_logs(const std::deque<Item>& items, PowerLogReader& power_logs) {
    std::map<std::string_view, FolderLogs> logs;
    for (const Item& item : items) {
      if (item.role == Role::power_log) logs[item.file.folder()].add(item);
    }
    for (auto& [id, work] : runs_) {
      for (const Candidate& candidate : work.points) {
        const std::string_view folder = candidate.item->file.folder();
        if (!logs.contains(folder) || runs_of_folder_[std::string(folder)].size() < 2) continue;
        for (const Item* log : power_logs.logs_for(candidate, logs.at(folder)))
          runs_of_item_[log].insert(&work);
      }
    }
  }

  // The results with the longest name that the log's is, or starts or ends with at an underscore.
  const Item* namesake_of(const File& log) const {
    const Item* best = nullptr;
    const auto consider = [&](std::string_view name) {
      const auto found = results_by_name_.find({log.folder(), name});
      if (found != results_by_name_.end() && (best == nullptr || name.size() > best->file.stem().size()))
        best = found->second;
    };
    const std::string_view stem = log.stem();
    consider(stem);
    for (std::size_t at = stem.find('_'); at != std::string_view::npos; at = stem.find('_', at + 1)) {
      consider(stem.substr(0, at));
      consider(stem.substr(at + 1));
    }
    return best;
  }

  // Two downloads of one history overlap, and must not add up.
  void add_reliability(const Item& item) {
    RunWork& work = work_for(item.reading.run, item);
    std::set<std::pair<std::string, std::string>> days;
    for (const records::Reliability& row : item.reading.reliability) days.emplace(row.hardware, row.date);
    for (auto& [id, other] : runs_) {
      if (work.named || other.named) continue;
      const auto replaced = std::erase_if(other.reliability, [&](const records::Reliability& row) {
        return days.contains({row.hardware, row.date});
      });
      if (replaced > 0) outcome_->skipped_rows["same_day_in_a_later_file"] += replaced;
    }
    work.reliability.insert(work.reliability.end(), item.reading.reliability.begin(),
                            item.reading.reliability.end());
  }

  // Those of the results that it came with, else the one that it names.
  std::set<RunWork*> runs_of(const Item& item) {
    std::set<RunWork*> runs;
    const File& file = item.file;
    if (is_telemetry(file.kind()) || file.kind() == ArtifactKind::server_logs) {
      runs = runs_of_job_[{file.artifact->container, file.artifact->suffix}];
    } else if (item.role == Role::bundle) {
      for (const Item* other : item.scope) {
        const std::set<RunWork*>& more = runs_of_folder_[std::string(other->file.folder())];
        runs.insert(more.begin(), more.end());
      }
    } else if (item.named_after != nullptr) {
      runs = runs_of_item_[item.named_after];
    } else if (item.role == Role::power_log || item.role == Role::server_log) {
      const std::set<RunWork*>& beside = runs_of_folder_[std::string(file.folder())];
      runs = item.role == Role::power_log && beside.size() > 1 ? runs_of_item_[&item] : beside;
    }
    if (runs.empty() && !item.run.id.empty()) runs.insert(&work_for(item.run, item));
    return runs;
  }

  void add_gate(const Item& gate) {
    const std::string_view container =
        gate.file.artifact ? gate.file.artifact->container : parent_of(gate.file.folder());
    const auto is_near = [&](const Item* item) { return item->file.is_below(container); };
    if (!gate.run.id.empty()) return work_for(gate.run, gate).gates.push_back(&gate);
    for (auto& [id, work] : runs_) {
      if (std::ranges::any_of(work.items, is_near)) work.gates.push_back(&gate);
    }
  }

  void add_other(const Item& item) {
    const File& file = item.file;
    if (item.role == Role::results || item.role == Role::companion || item.role == Role::other_store) return;
    if (item.role == Role::unknown) {
      ++outcome_->skipped_files["unknown_format"];
      return;
    }
    if (item.role == Role::refused) report_refusal(item);
    if (file.slip) return;
    if (item.role == Role::manifest || item.role == Role::power_requirement ||
        (item.role == Role::refused && file.kind() == ArtifactKind::manifest)) {
      if (item.role == Role::manifest) ++outcome_->files["publication_manifest"];
      return add_gate(item);
    }
    std::set<RunWork*> runs = runs_of(item);
    const bool counters = item.reading.format == "energy_counters";
    if (counters) {
      outcome_->telemetry_warnings.push_back(
          {file.shown, 0, "these energy counters have no log, so they are only kept",
           "give NAME.csv with NAME_energy_start.csv and NAME_energy_end.csv"});
    }
    if (runs.empty() && (item.role == Role::power_log || item.role == Role::bundle || counters)) {
      records::Run own = item.run;
      own.id = item.sha256;
      runs.insert(&work_for(own, item));
    }
    for (RunWork* work : runs) work->add(item);
    if (item.role == Role::refused) return;
    if (runs.empty()) {
      ++outcome_->skipped_files["belongs_to_no_run"];
      if (file.named_by_user)
        outcome_->warnings.push_back({file.shown, 0, "it belongs to no run, so it is not kept",
                                      "give it with its result, or with --run"});
    } else {
      ++outcome_->files[item.role == Role::power_log    ? "power_log"
                        : item.role == Role::bundle     ? "power_bundle"
                        : item.role == Role::server_log ? "server_log"
                                                        : "sidecar"];
    }
  }

  // Bad telemetry costs no point, so it is no error.
  void report_refusal(const Item& item) {
    const File& file = item.file;
    const bool beside_point = is_telemetry(file.kind()) || file.kind() == ArtifactKind::server_logs;
    if (beside_point && file.bad_input && !file.slip)
      return outcome_->telemetry_warnings.push_back(file.refusal.value());
    outcome_->errors.push_back(file.refusal.value());
    outcome_->bad_input = outcome_->bad_input || file.bad_input;
  }

  const Options* options_;
  Outcome* outcome_;
  std::map<std::pair<std::string, std::uint32_t>, RunWork> runs_;
  std::map<std::pair<std::string, std::string>, std::set<RunWork*>> runs_of_job_;
  std::map<std::string, std::set<RunWork*>> runs_of_folder_;
  std::map<const Item*, std::set<RunWork*>>
      runs_of_item_;  // Of results, and of power logs that were shared out.
  std::map<std::pair<std::string_view, std::string_view>, const Item*> results_by_name_;  // Folder and stem.
};

}  // namespace

void RunWork::add(const Item& item) {
  if (!known_.insert(&item).second) return;
  items.push_back(&item);
  if (item.file.kind() == ArtifactKind::job_results)
    jobs_.emplace(item.file.artifact->suffix, item.file.artifact.get());
}

const Artifact* RunWork::job_of(const Artifact& sibling) const {
  // Retries may share a name. A job uploads its artifacts one after another, so the nearest in time is its
  // own.
  const auto distance = [&](const Artifact* job) {
    return job->created_at && sibling.created_at ? std::chrono::abs(*job->created_at - *sibling.created_at)
                                                 : Duration::max();
  };
  const Artifact* nearest = nullptr;
  for (auto [at, end] = jobs_.equal_range(sibling.suffix); at != end; ++at) {
    if (at->second == &sibling) return &sibling;
    if (nearest == nullptr || distance(at->second) <= distance(nearest)) nearest = at->second;
  }
  return nearest;
}

bool RunWork::is_retried(const Artifact& artifact) const {
  if (artifact.kind == ArtifactKind::evaluation || artifact.kind == ArtifactKind::collected_results)
    return false;
  const Artifact* job = job_of(artifact);
  bool had_points = false;
  for (const Candidate& candidate : points) {
    if (job == nullptr || candidate.item->file.artifact.get() != job) continue;
    if (candidate.stands) return false;
    had_points = true;
  }
  return had_points;
}

std::string RunWork::name_of(const Item& item) const {
  return named || item.file.artifact ? item.file.name : std::string(item.file.base_name());
}

bool lies_with(const Item& log, const Item& results) {
  if (log.file.kind() == ArtifactKind::evaluation) return false;
  if (log.named_after != nullptr) return log.named_after == &results;
  return log.role == Role::bundle ? results.file.is_below(scope_of_bundle(log.file))
                                  : results.file.folder() == log.file.folder();
}

std::vector<RunWork> sort_into_runs(std::deque<Item>& items, const Options& options,
                                    PowerLogReader& power_logs, Outcome& outcome) {
  return RunSorter(options, outcome).sort(items, power_logs);
}

}  // namespace wattmark::ingest
