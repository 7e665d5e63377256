#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "load/run.hpp"

namespace wattmark::report {

// Progress while work runs: redrawn in place on a terminal, an occasional plain line anywhere else.
class LiveView {
 public:
  explicit LiveView(std::FILE* out = stderr, const Clock& clock = steady_clock());
  ~LiveView() { clear(); }
  LiveView(const LiveView&) = delete;
  LiveView& operator=(const LiveView&) = delete;

  // `heading` says what the load belongs to, such as a case and the time left.
  void show(const load::Progress& progress, std::string_view heading = {});
  // For work that is not a load, such as "starting the server". Call it as often as you like, and keep
  // what changes with time in the heading.
  void show(std::string_view activity, std::string_view heading = {});
  // Prints text that stays.
  void note(std::string_view text);
  // Call before anything else writes to the terminal.
  void clear();

 private:
  void update(std::string_view stage, std::vector<std::string> lines);

  std::FILE* out_;
  const Clock& clock_;
  bool redraws_;
  std::size_t lines_drawn_ = 0;
  std::string stage_;
  std::optional<Instant> last_plain_line_;
};

}  // namespace wattmark::report
