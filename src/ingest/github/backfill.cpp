#include "ingest/github/backfill.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "ingest/files.hpp"
#include "ingest/zip.hpp"
#include "store/import.hpp"
#include "store/ledger.hpp"

namespace wattmark::ingest::github {
namespace {

// What a kill can cost, and the disk that a backfill needs. Each batch reads the run's results again,
// so a run with many of those has larger batches.
constexpr std::size_t batch_artifacts = 32;
constexpr std::uint64_t batch_bytes = 256 * mebibyte;

using ArtifactGroup = std::vector<ArtifactReport*>;

// Every other artifact is paired with these, or checked against them.
bool frames_the_run(const Artifact& artifact) {
  const ArtifactKind kind = artifact.role.kind;
  return kind == ArtifactKind::job_results || kind == ArtifactKind::collected_results ||
         kind == ArtifactKind::manifest;
}

bool is_power(const Artifact& artifact) {
  return artifact.role.kind == ArtifactKind::gpu_metrics || artifact.role.kind == ArtifactKind::power_audit;
}

bool is_live(const ArtifactReport& one) {
  return (one.state == ArtifactState::to_fetch || one.state == ArtifactState::already_stored) &&
         !one.artifact.expired;
}

// A job that ran again uploads under the same names, and need not upload all that it did before.
void mark_superseded(std::vector<ArtifactReport>& all, const WorkflowRun& run) {
  std::map<std::string_view, const Artifact*> newest;
  std::set<std::string_view> rerun_jobs;
  for (const ArtifactReport& one : all) {
    const Artifact& artifact = one.artifact;
    const Artifact*& best = newest[artifact.name];
    if (best == nullptr || std::tie(artifact.created_at, artifact.id) > std::tie(best->created_at, best->id))
      best = &artifact;
    if (artifact.role.kind == ArtifactKind::job_results && run.attempt > 1 &&
        artifact.created_at >= run.attempt_started_at)
      rerun_jobs.insert(artifact.role.suffix);
  }
  for (ArtifactReport& one : all) {
    const Artifact& artifact = one.artifact;
    const bool sibling = is_power(artifact) || artifact.role.kind == ArtifactKind::server_logs;
    const bool left_behind = sibling && artifact.created_at && artifact.created_at < run.attempt_started_at &&
                             rerun_jobs.contains(artifact.role.suffix);
    if (newest[artifact.name] != &artifact || left_behind) one.state = ArtifactState::superseded;
    if (artifact.role.kind == ArtifactKind::other) one.state = ArtifactState::ignored;
  }
}

class RunBackfill {
 public:
  RunBackfill(store::Store* store, Actions& actions, const BackfillOptions& options, const Note& note,
              RunReport& report)
      : store_(store),
        actions_(actions),
        options_(options),
        note_(note),
        report_(report),
        id_(std::to_string(report.run.id)) {}

  // Throws Error.
  RunState run(std::span<const store::LedgerEntry> ledger) {
    const auto workflow = actions_.run(report_.run);
    if (!workflow) return RunState::deleted;
    attempt_ = report_.run.attempt.value_or(workflow->attempt);
    report_.run.attempt = attempt_;
    if (store::is_purged(ledger, id_, attempt_)) return RunState::purged;
    if (attempt_ != workflow->attempt) {
      report_.problem = fmt::format(
          "GitHub is at attempt {} and lists all attempts' artifacts as one; take in the current one with "
          "--run {}",
          workflow->attempt, id_);
      return RunState::refused;
    }
    auto artifacts = actions_.artifacts(report_.run);
    if (!artifacts) return RunState::deleted;
    for (Artifact& artifact : *artifacts) report_.artifacts.push_back({std::move(artifact)});
    mark_superseded(report_.artifacts, *workflow);
    mark_stored_and_expired();
    if (options_.dry_run) return RunState::planned;
    if (has(ArtifactState::to_fetch)) {
      describe_run(*workflow);
      fetch_and_ingest();
    }
    return has(ArtifactState::failed) ? RunState::failed : RunState::done;
  }

 private:
  bool has(ArtifactState state) const {
    return std::ranges::count(report_.artifacts, state, &ArtifactReport::state) > 0;
  }

  void mark_stored_and_expired() {
    std::set<std::int64_t> stored_ids;
    std::set<std::string> stored_names;
    if (store_ != nullptr) {
      for (std::string& name : stored_artifacts(*store_, id_, attempt_)) stored_names.insert(std::move(name));
      // `wattmark ingest` leaves only a name. Our own notes have ids, which tell a later upload from it.
      for (const store::ArtifactProgress& progress : store::backfill_progress(*store_, id_, attempt_)) {
        stored_names.erase(progress.name);
        if (progress.state == name_of(ArtifactState::stored)) stored_ids.insert(progress.artifact_id);
      }
    }
    for (ArtifactReport& one : report_.artifacts) {
      if (one.state != ArtifactState::to_fetch) continue;
      const bool stored = stored_ids.contains(one.artifact.id) || stored_names.contains(one.artifact.name);
      if (one.artifact.expired) one.state = ArtifactState::expired;
      if (stored && (!options_.force || one.artifact.expired)) one.state = ArtifactState::already_stored;
    }
  }

  // What the store knows of the run stays. A manifest that has expired is still required.
  void describe_run(const WorkflowRun& workflow) {
    ingest_options_ = options_.ingest;
    records::Run& run = ingest_options_.run;
    if (const auto stored = store::find_run(*store_, id_, attempt_)) run = *stored;
    run.id = id_;
    ingest_options_.attempt = run.attempt = attempt_;
    for (const ArtifactReport& one : report_.artifacts) {
      if (one.artifact.role.kind == ArtifactKind::manifest && one.state != ArtifactState::already_stored)
        ingest_options_.require_power = true;
    }
    if (!run.date) run.date = workflow.created_at;
    if (run.url.empty()) run.url = workflow.url;
    if (run.commit.empty()) run.commit = workflow.commit;
    if (run.branch.empty()) run.branch = workflow.branch;
  }

  // A job's telemetry and its audit are read together, and a manifest is checked against all of it.
  std::vector<ArtifactGroup> groups_to_fetch() {
    const bool has_manifest = std::ranges::any_of(report_.artifacts, [](const ArtifactReport& one) {
      return is_live(one) && one.artifact.role.kind == ArtifactKind::manifest;
    });
    std::map<std::string, ArtifactGroup> groups;
    for (ArtifactReport& one : report_.artifacts) {
      if (!is_live(one) || frames_the_run(one.artifact)) continue;
      groups[!is_power(one.artifact) ? "own " + one.artifact.name
             : has_manifest          ? "all power"
                                     : "job " + one.artifact.role.suffix]
          .push_back(&one);
    }
    std::vector<ArtifactGroup> wanted;
    for (auto& [key, group] : groups) {
      if (key == "all power") {
        frame_.insert(frame_.end(), group.begin(), group.end());
      } else if (std::ranges::count(group, ArtifactState::to_fetch, &ArtifactReport::state) > 0) {
        wanted.push_back(std::move(group));
      }
    }
    return wanted;
  }

  void fetch_and_ingest() {
    folder_ = scratch_.new_path();
    std::filesystem::create_directory(folder_);
    for (ArtifactReport& one : report_.artifacts) {
      if (is_live(one) && frames_the_run(one.artifact)) frame_.push_back(&one);
    }
    const std::vector<ArtifactGroup> groups = groups_to_fetch();
    // Without all of them, an older retry's row or a copy could stand for a job.
    if (!fetch(frame_)) return;
    try {
      for (ArtifactGroup group : groups) {
        if (fetch(group)) batch_.insert(batch_.end(), group.begin(), group.end());
        std::uint64_t bytes = 0;
        for (const ArtifactReport* one : batch_) bytes += one->artifact.size_bytes;
        if (batch_.size() >= std::max(batch_artifacts, frame_.size() / 4) || bytes >= batch_bytes)
          ingest_batch();
      }
    } catch (const Halt&) {
      ingest_batch();
      throw;
    }
    ingest_batch();
  }

  // As `gh run download` would name it, since ingest looks for a job's artifacts beside each other.
  std::string file_of(const Artifact& artifact) const {
    constexpr std::size_t longest_name = 251;
    return fmt::format("{}/{}.zip", folder_,
                       artifact.name.size() <= longest_name ? artifact.name : std::to_string(artifact.id));
  }

  std::string folder_of(const Artifact& artifact) const {
    return fmt::format("{}/{}.bare", folder_, artifact.id);
  }

  // One uploaded with `archive: false` is a bare file, and has that file's name. It gets a folder, as if
  // unpacked.
  std::string input_of(const Artifact& artifact) const {
    namespace fs = std::filesystem;
    std::string file = file_of(artifact);
    const std::string ending = lowered(fs::path(artifact.name).extension().string());
    const std::set<std::string> bare_endings{".json", ".jsonl", ".csv", ".log", ".txt"};
    if (!bare_endings.contains(ending) || looks_like_zip(first_bytes(file))) return file;
    const fs::path folder = folder_of(artifact);
    fs::create_directory(folder);
    fs::copy_file(file, folder / fs::path(file).stem(), fs::copy_options::overwrite_existing);
    return folder;
  }

  // All of the group or none. Those that turn out to be gone leave it.
  bool fetch(ArtifactGroup& group) {
    ArtifactGroup fetched;
    for (ArtifactReport* one : group) {
      try {
        if (actions_.download(report_.run, one->artifact, file_of(one->artifact))) {
          report_.downloaded_bytes += std::filesystem::file_size(file_of(one->artifact));
          fetched.push_back(one);
        } else if (one->state == ArtifactState::to_fetch) {
          one->state = ArtifactState::expired;
        }
      } catch (const Halt&) {
        throw;
      } catch (const Failure& failure) {
        one->state = ArtifactState::failed;
        one->detail = failure.problem();
        return false;
      }
    }
    group = std::move(fetched);
    return true;
  }

  void ingest_batch() {
    ArtifactGroup taken = frame_;
    taken.insert(taken.end(), batch_.begin(), batch_.end());
    if (std::ranges::count(taken, ArtifactState::to_fetch, &ArtifactReport::state) == 0) return;
    std::vector<Input> inputs;
    for (const ArtifactReport* one : taken) {
      const Artifact& artifact = one->artifact;
      inputs.push_back(
          {input_of(artifact), artifact.name, static_cast<std::uint64_t>(artifact.id), artifact.created_at});
    }
    const Outcome outcome = ingest(*store_, inputs, ingest_options_);
    count(outcome);
    keep_progress(taken, outcome);
    for (const ArtifactReport* one : std::exchange(batch_, {})) {
      std::filesystem::remove(file_of(one->artifact));
      std::filesystem::remove_all(folder_of(one->artifact));
    }
  }

  void count(const Outcome& outcome) {
    const auto changed = [](const Changes& changes) { return changes.added + changes.replaced; };
    report_.points += changed(outcome.points);
    report_.evaluations += changed(outcome.evaluations);
    report_.series += changed(outcome.series);
    report_.logs += changed(outcome.logs);
    for (const Problem& warning : outcome.telemetry_warnings)
      report_.telemetry_warnings += warned_.emplace(warning.file, warning.problem).second ? 1 : 0;
    for_each_line(problems_text(outcome), [&](std::string_view line, std::size_t) {
      if (said_.emplace(line).second) note_(std::string(line));
    });
  }

  void keep_progress(const ArtifactGroup& taken, const Outcome& outcome) {
    std::vector<store::ArtifactProgress> progress;
    for (ArtifactReport* one : taken) {
      if (one->state != ArtifactState::to_fetch) continue;
      const Problem* error = error_of(one->artifact, taken, outcome);
      one->state = error != nullptr ? ArtifactState::failed : ArtifactState::stored;
      one->detail = error != nullptr ? error->problem : "";
      progress.push_back(
          {id_, attempt_, one->artifact.id, one->artifact.name, name_of(one->state), one->detail});
    }
    store::import_into(*store_, [&](store::Import& import) {
      for (const store::ArtifactProgress& one : progress) import.put_progress(one);
    });
  }

  // An error that names no artifact is the whole run's.
  static const Problem* error_of(const Artifact& artifact, const ArtifactGroup& taken,
                                 const Outcome& outcome) {
    for (const Problem& error : outcome.errors) {
      const auto is_in = [&](const std::string& name) {
        return error.file == name || error.file.starts_with(name + "/");
      };
      const bool of_one =
          std::ranges::any_of(taken, [&](const ArtifactReport* one) { return is_in(one->artifact.name); });
      if (!of_one || is_in(artifact.name)) return &error;
    }
    return nullptr;
  }

  store::Store* store_;
  Actions& actions_;
  const BackfillOptions& options_;
  const Note& note_;
  RunReport& report_;
  std::string id_;
  std::uint32_t attempt_ = 1;
  Options ingest_options_;
  TemporaryFolder scratch_;
  std::string folder_;
  ArtifactGroup frame_, batch_;
  std::set<std::string> said_;
  std::set<std::pair<std::string, std::string>> warned_;
};

}  // namespace

BackfillReport backfill(store::Store* store, Client& client, const BackfillOptions& options,
                        const Note& note) {
  BackfillReport report{
      choose_runs(options.scope, store != nullptr ? store::runs(*store) : std::vector<store::StoredRun>())};
  const auto ledger = store != nullptr ? store::ledger(*store) : std::vector<store::LedgerEntry>();
  Actions actions(client);
  for (const RunRef& run : report.choice.runs) {
    RunReport& own = report.runs.emplace_back(RunReport{run});
    if (!report.halt.empty()) continue;
    note(fmt::format("run {} ({} of {})", run.id, report.runs.size(), report.choice.runs.size()));
    try {
      own.state = RunBackfill(store, actions, options, note, own).run(ledger);
    } catch (const Error& error) {
      own.state = RunState::failed;
      own.problem = error.problem();
      if (dynamic_cast<const Halt*>(&error) != nullptr) {
        report.halt = error.what();
      } else if (!error.remedy().empty()) {
        own.problem += "; " + error.remedy();
      }
    }
  }
  return report;
}

}  // namespace wattmark::ingest::github
