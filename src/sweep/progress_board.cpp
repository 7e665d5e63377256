#include "sweep/progress_board.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <utility>

#include "base/json_absent.hpp"
#include "base/text_file.hpp"
#include "report/point_view.hpp"
#include "store/import.hpp"
#include "store/progress.hpp"

namespace wattmark::sweep {
namespace {

// Its last whole lines. Empty if it is no file that can be read.
std::string end_of_log(const std::string& path) {
  constexpr std::uintmax_t most_bytes = 4 * mebibyte;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return {};
  std::string text(std::min(size, most_bytes), '\0');
  std::ifstream file(path, std::ios::binary);
  file.seekg(static_cast<std::streamoff>(size - text.size()));
  file.read(text.data(), std::ssize(text));
  text.resize(static_cast<std::size_t>(file.gcount()));
  if (size > most_bytes) text.erase(0, text.find('\n') + 1);
  return text;
}

}  // namespace

ProgressBoard::ProgressBoard(Header header, const Agenda& agenda) : header_(std::move(header)) {
  for (const PlannedCase& planned : agenda)
    entries_.push_back({planned.points.size(), planned.scores.size(), result_so_far(planned)});
  heartbeat_.emplace(std::chrono::seconds(1), [this] { write(); });
}

ProgressBoard::~ProgressBoard() {
  const std::lock_guard lock(mutex_);
  ended_ = true;
  for (Entry& entry : entries_) {
    if (std::exchange(entry.activity, std::nullopt)) entry.result.status = CaseStatus::interrupted;
  }
}

void ProgressBoard::update(std::size_t index, const CaseResult& result,
                           const std::optional<Activity>& activity) {
  const std::lock_guard lock(mutex_);
  entries_[index].result = result;
  entries_[index].activity = activity;
}

const char* ProgressBoard::Entry::status() const {
  if (!activity) return name_of(result.status);
  return activity->step == "queued" ? "queued" : "running";
}

json::object ProgressBoard::Entry::document() const {
  const matrix::Secrets& secrets = *result.resolved->secrets;
  json::array tail;
  for (const std::string& line : result.log_tail) tail.emplace_back(secrets.hide(line));
  return {{"name", result.resolved->name},
          {"status", status()},
          {"activity", activity ? json::value(to_json(*activity)) : json::value()},
          {"planned_points",
           result.resolved->search ? std::max(points, result.point_ids.size() + (activity ? 1 : 0)) : points},
          {"planned_scores", scores},
          {"scores", result.evaluations.size()},
          {"point_ids", json::array(result.point_ids.begin(), result.point_ids.end())},
          {"slurm_job", text_or_null(result.slurm_job)},
          {"error", text_or_null(result.error)},
          {"log", text_or_null(secrets.hide(result.log_path))},
          {"log_file_id", or_null(log_file_id)},
          {"log_tail", std::move(tail)}};
}

const char* ProgressBoard::state() const {
  const auto any = [&](CaseStatus status) {
    return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.result.status == status; });
  };
  if (!ended_) return "running";
  if (any(CaseStatus::interrupted) || any(CaseStatus::not_started)) return "interrupted";
  return any(CaseStatus::failed) ? "failed" : "done";
}

// Here one Tracker sees the whole run. Under Slurm each sees one job, and nobody knows when a queued one
// starts.
std::optional<double> ProgressBoard::time_left_s() const {
  std::optional<double> longest;
  for (const Entry& entry : entries_) {
    const std::optional<double> left = entry.activity ? entry.activity->time_left_s : std::nullopt;
    if (header_.on_slurm && !left && entry.result.status == CaseStatus::not_started) return std::nullopt;
    longest = std::max(longest, left);
  }
  return longest;
}

json::object ProgressBoard::document() {
  const std::lock_guard lock(mutex_);
  json::array cases;
  for (const Entry& entry : entries_) cases.emplace_back(entry.document());
  return {{"matrix", std::filesystem::path(header_.matrix_path).filename().string()},
          {"launcher", header_.on_slurm ? "slurm" : "local"},
          {"started_at", header_.run.date ? json::value(iso_utc(*header_.run.date)) : json::value()},
          {"state", state()},
          {"time_left_s", or_null(time_left_s())},
          {"cases", std::move(cases)}};
}

void ProgressBoard::keep_failed_logs() {
  for (Entry& entry : entries_) {
    std::unique_lock lock(mutex_);
    if (entry.activity || entry.result.status != CaseStatus::failed || std::exchange(entry.log_taken, true))
      continue;
    const CaseResult result = entry.result;
    lock.unlock();

    const matrix::Secrets& secrets = *result.resolved->secrets;
    const std::string text = secrets.hide(end_of_log(result.log_path));
    if (text.empty()) continue;
    std::vector<std::string> keys;
    for (const store::PointId id : result.point_ids) {
      if (const auto point = store_->point(id)) keys.push_back(point->key);
    }
    const std::string name =
        result.resolved->name + "/" + std::filesystem::path(result.log_path).filename().string();
    store::Put put;
    store::import_into(*store_, [&](store::Import& writes) {
      writes.put_run(header_.run);
      put = writes.put_log(header_.run, name, store::Source::of_bytes(text), keys);
    });
    lock.lock();
    if (put.change != store::Change::purged) entry.log_file_id = put.id;
  }
}

void ProgressBoard::write() {
  try {
    if (!store_) store_ = std::make_unique<store::Store>(header_.store_location, store::Access::write);
    keep_failed_logs();
    store::put_progress(*store_, {header_.run.id, wall_now(), document()});
  } catch (const std::exception&) {
    store_.reset();  // The next beat connects anew.
  }
}

}  // namespace wattmark::sweep
