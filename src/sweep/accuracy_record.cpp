#include "sweep/accuracy_record.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/sha256.hpp"
#include "launch/log.hpp"
#include "launch/shared_file.hpp"
#include "matrix/listing.hpp"

namespace wattmark::sweep {
namespace {

std::string accuracy_key(const matrix::Case& resolved) {
  json::object record = matrix::to_json(resolved);
  return sha256_hex(compact_json(json::array{record["name"], record["deployment"], record["accuracy"]}));
}

std::string accuracy_path(const matrix::Case& resolved, const std::string& records_folder) {
  return fmt::format("{}/eval_results/{}.json", records_folder, name_of(resolved.phases.back().kind));
}

// A job keeps its records one folder down.
bool has_record_within(const PlannedCase& planned, const std::string& folder) {
  return has_accuracy_record(planned, folder) ||
         std::ranges::any_of(launch::names_in(folder), [&](const std::string& name) {
           return name.starts_with("slurm_job-") && has_accuracy_record(planned, folder + "/" + name);
         });
}

}  // namespace

std::string no_score_note(const matrix::Case& resolved) {
  const auto& threshold = resolved.accuracy.value().threshold;
  return fmt::format("no {} score was taken{}: the phase only checks that its servers generate",
                     name_of(resolved.phases.back().kind),
                     threshold ? fmt::format(", so the threshold of {} was not checked", *threshold) : "");
}

void write_accuracy_record(const PlannedCase& planned, const std::string& records_folder) {
  const matrix::Case& resolved = *planned.resolved;
  launch::publish(accuracy_path(resolved, records_folder),
                  json::object{{"task", name_of(resolved.phases.back().kind)},
                               {"score", nullptr},
                               {"note", no_score_note(resolved)},
                               {"key", accuracy_key(resolved)}});
}

bool has_accuracy_record(const PlannedCase& planned, const std::string& records_folder) {
  const auto record = launch::published(accuracy_path(*planned.resolved, records_folder));
  return record && string_member(*record, "key") == accuracy_key(*planned.resolved);
}

void keep_finished_accuracy(Agenda& agenda) {
  std::map<std::string, std::vector<std::string>> folders_by_root;
  for (PlannedCase& planned : agenda) {
    if (!planned.resolved->accuracy || planned.lacks_points()) continue;
    const std::string& root = planned.resolved->log_root;
    if (!folders_by_root.contains(root)) folders_by_root[root] = launch::names_in(root);
    const std::string stem = launch::folder_stem(planned.resolved->name);
    planned.accuracy_kept = std::ranges::any_of(folders_by_root[root], [&](const std::string& name) {
      return name.starts_with(stem) && has_record_within(planned, fmt::format("{}/{}", root, name));
    });
  }
}

}  // namespace wattmark::sweep
