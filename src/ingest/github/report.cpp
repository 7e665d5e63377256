#include "ingest/github/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json_absent.hpp"
#include "base/text.hpp"

namespace wattmark::ingest::github {
namespace {

constexpr std::array artifact_state_names{"stored", "already_stored", "to_fetch", "expired",
                                          "failed", "superseded",     "ignored"};
constexpr std::array run_state_names{"done",    "planned", "deleted",    "purged",
                                     "refused", "failed",  "not_started"};

using StateCounts = std::array<std::size_t, artifact_state_names.size()>;

void count_states(const RunReport& run, StateCounts& counts) {
  for (const ArtifactReport& one : run.artifacts) ++counts.at(static_cast<std::size_t>(one.state));
}

std::string spaced(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::string run_line(const RunReport& run) {
  std::string line =
      fmt::format("{} run {}{}: {}", run.run.repository, run.run.id,
                  run.run.attempt > 1U ? fmt::format(", attempt {}", run.run.attempt.value_or(1)) : "",
                  spaced(run_state_names.at(static_cast<std::size_t>(run.state))));
  if (!run.problem.empty()) line += ": " + run.problem;
  StateCounts counts{};
  count_states(run, counts);
  std::vector<std::string> artifacts, records;
  for (std::size_t state = 0; state < counts.size(); ++state) {
    if (counts[state] > 0)
      artifacts.push_back(fmt::format("{} {}", counts[state], spaced(artifact_state_names[state])));
  }
  for (const auto& [name, count] :
       {std::pair("points", run.points), std::pair("evaluations", run.evaluations),
        std::pair("series", run.series), std::pair("logs", run.logs)}) {
    if (count > 0) records.push_back(fmt::format("{} {}", name, count));
  }
  if (!artifacts.empty()) line += "\n  artifacts: " + joined(artifacts, ", ");
  if (!records.empty()) line += "\n  new or changed: " + joined(records, ", ");
  for (const ArtifactReport& one : run.artifacts) {
    if (one.state == ArtifactState::failed)
      line += fmt::format("\n  failed: {}: {}", printable(one.artifact.name), printable(one.detail));
    if (one.state == ArtifactState::to_fetch && run.state == RunState::planned)
      line +=
          fmt::format("\n  to fetch: {} ({} bytes)", printable(one.artifact.name), one.artifact.size_bytes);
  }
  return line + "\n";
}

}  // namespace

const char* name_of(ArtifactState state) {
  return artifact_state_names.at(static_cast<std::size_t>(state));
}

bool BackfillReport::succeeded() const {
  return halt.empty() && std::ranges::none_of(runs, [](const RunReport& run) {
           return run.state == RunState::refused || run.state == RunState::failed;
         });
}

json::object to_json(const BackfillReport& report) {
  json::array runs;
  StateCounts counts{};
  for (const RunReport& run : report.runs) {
    count_states(run, counts);
    json::array artifacts;
    for (const auto& [artifact, state, detail] : run.artifacts) {
      artifacts.push_back(json::object{{"id", artifact.id},
                                       {"name", artifact.name},
                                       {"size_bytes", artifact.size_bytes},
                                       {"state", name_of(state)},
                                       {"detail", text_or_null(detail)}});
    }
    runs.push_back(json::object{{"repository", run.run.repository},
                                {"id", run.run.id},
                                {"attempt", or_null(run.run.attempt)},
                                {"state", run_state_names.at(static_cast<std::size_t>(run.state))},
                                {"problem", text_or_null(run.problem)},
                                {"downloaded_bytes", run.downloaded_bytes},
                                {"points", run.points},
                                {"evaluations", run.evaluations},
                                {"series", run.series},
                                {"logs", run.logs},
                                {"telemetry_warnings", run.telemetry_warnings},
                                {"artifacts", std::move(artifacts)}});
  }
  json::object totals;
  for (std::size_t state = 0; state < counts.size(); ++state)
    totals[artifact_state_names[state]] = counts[state];
  return {{"runs", std::move(runs)},
          {"artifacts", std::move(totals)},
          {"runs_too_old", report.choice.too_old},
          {"runs_without_repository", report.choice.without_repository},
          {"next_run", or_null(report.choice.next_run)},
          {"halted", !report.halt.empty()}};
}

std::string to_text(const BackfillReport& report) {
  std::string text = report.runs.empty() ? "There is no run to backfill; --run names one.\n" : "";
  for (const RunReport& run : report.runs) text += run_line(run);
  const Choice& choice = report.choice;
  if (choice.too_old > 0) text += fmt::format("Stored runs from before --since: {}\n", choice.too_old);
  if (choice.without_repository > 0)
    text += fmt::format("Stored runs that need --repo, as they have no URL: {}\n", choice.without_repository);
  if (choice.next_run) text += fmt::format("For the rest: --from-run {}\n", *choice.next_run);
  return text;
}

}  // namespace wattmark::ingest::github
