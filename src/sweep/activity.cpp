#include "sweep/activity.hpp"

#include <utility>

#include "base/json_absent.hpp"
#include "launch/shared_file.hpp"
#include "report/point_view.hpp"

namespace wattmark::sweep {
namespace {

std::string activity_path(const std::string& records_folder) {
  return records_folder + "/activity.json";
}

}  // namespace

json::object to_json(const Activity& activity) {
  return {{"step", activity.step},
          {"phase", text_or_null(activity.phase)},
          {"level", text_or_null(activity.level)},
          {"share_done", or_null(activity.share_done)},
          {"time_left_s", or_null(activity.time_left_s)}};
}

ActivityFile::ActivityFile(const std::string& records_folder)
    : path_(activity_path(records_folder)),
      heartbeat_(std::chrono::seconds(1), [this] { write_if_changed(); }) {}

void ActivityFile::set(const Activity& activity) {
  const std::lock_guard lock(mutex_);
  unwritten_ = activity;
}

void ActivityFile::write_if_changed() {
  std::unique_lock lock(mutex_);
  const std::optional<Activity> activity = std::exchange(unwritten_, std::nullopt);
  lock.unlock();
  try {
    if (activity) launch::publish(path_, to_json(*activity));
  } catch (const Failure&) {
    return;  // The job's results go to the same folder, and will say what is wrong with it.
  }
}

std::optional<Activity> ActivityFile::read(const std::string& records_folder) {
  const auto found = launch::published(activity_path(records_folder));
  if (!found) return std::nullopt;
  const auto text = [&](std::string_view key) {
    return std::string(string_member(*found, key).value_or(""));
  };
  return Activity{text("step"), text("phase"), text("level"), number_member(*found, "share_done"),
                  number_member(*found, "time_left_s")};
}

}  // namespace wattmark::sweep
