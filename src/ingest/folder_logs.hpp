#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "ingest/survey.hpp"

namespace wattmark::ingest {

struct LogStretch {
  double first_unix = 0, last_unix = 0;
};

// One folder's power logs by name and by time, so that each result need not look at them all.
class FolderLogs {
 public:
  using StretchOf = std::function<std::optional<LogStretch>(const Item&)>;

  void add(const Item& log);

  // In the order added: all that bear the name or meet the window, and the first two of GPUs and of CPUs,
  // which tell a lone log from one of several. No log is read until a window is given.
  std::vector<const Item*> shortlist(std::string_view name, std::optional<LogStretch> window,
                                     const StretchOf& stretch_of);

 private:
  struct Timed {
    LogStretch stretch;
    std::size_t place = 0;
    double latest_so_far_unix = 0;  // Of its own end and those of all that start before it.
  };
  void sort_by_time(const StretchOf& stretch_of);

  std::vector<const Item*> logs_;
  std::array<std::vector<std::size_t>, 2> first_of_side_;
  std::multimap<std::string_view, std::size_t> by_name_;
  std::optional<std::vector<Timed>> by_start_;
};

}  // namespace wattmark::ingest
