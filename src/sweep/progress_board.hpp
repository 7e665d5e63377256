#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "sweep/activity.hpp"
#include "sweep/sweep.hpp"

namespace wattmark::sweep {

// Keeps a run's progress in its store, for the dashboard, and writes it anew every second as a sign of life.
// The writes have their own thread and connection: they hold up no measurement, and their failure fails no
// run.
class ProgressBoard {
 public:
  struct Header {
    std::string store_location, matrix_path;
    records::Run run;
    bool on_slurm = false;
  };
  ProgressBoard(Header header, const Agenda& agenda);
  // A case that is still under way was interrupted.
  ~ProgressBoard();

  // A case has an activity until it ends.
  void update(std::size_t index, const CaseResult& result, const std::optional<Activity>& activity = {});

 private:
  struct Entry {
    std::size_t points = 0, scores = 0;  // Planned.
    CaseResult result;
    std::optional<Activity> activity;
    bool log_taken = false;
    std::optional<std::int64_t> log_file_id;

    const char* status() const;
    json::object document() const;
  };
  const char* state() const;
  std::optional<double> time_left_s() const;
  json::object document();
  // The logs of cases that have failed since the last beat, so that the dashboard can show them.
  void keep_failed_logs();
  void write();

  const Header header_;
  std::unique_ptr<store::Store> store_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  bool ended_ = false;
  std::optional<Heartbeat> heartbeat_;
};

}  // namespace wattmark::sweep
