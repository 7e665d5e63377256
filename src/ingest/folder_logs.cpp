#include "ingest/folder_logs.hpp"

#include <algorithm>
#include <iterator>
#include <set>

namespace wattmark::ingest {

void FolderLogs::add(const Item& log) {
  if (log.file.kind() == ArtifactKind::evaluation) return;
  const std::size_t place = logs_.size();
  logs_.push_back(&log);
  if (auto& first = first_of_side_[log.cpu_side ? 1 : 0]; first.size() < 2) first.push_back(place);
  const std::string_view name = log.file.stem();
  by_name_.emplace(name, place);
  for (std::size_t at = name.find('_'); at != std::string_view::npos; at = name.find('_', at + 1)) {
    by_name_.emplace(name.substr(0, at), place);
    by_name_.emplace(name.substr(at + 1), place);
  }
}

void FolderLogs::sort_by_time(const StretchOf& stretch_of) {
  std::vector<Timed>& timed = by_start_.emplace();
  for (std::size_t place = 0; place < logs_.size(); ++place) {
    if (const auto stretch = stretch_of(*logs_[place]))
      timed.push_back({*stretch, place, stretch->last_unix});
  }
  std::ranges::sort(timed, {}, [](const Timed& log) { return log.stretch.first_unix; });
  for (std::size_t at = 1; at < timed.size(); ++at)
    timed[at].latest_so_far_unix = std::max(timed[at].latest_so_far_unix, timed[at - 1].latest_so_far_unix);
}

std::vector<const Item*> FolderLogs::shortlist(std::string_view name, std::optional<LogStretch> window,
                                               const StretchOf& stretch_of) {
  std::set<std::size_t> places;
  for (const auto& first : first_of_side_) places.insert(first.begin(), first.end());
  for (auto [named, end] = by_name_.equal_range(name); named != end; ++named) places.insert(named->second);
  if (window) {
    if (!by_start_) sort_by_time(stretch_of);
    for (auto log = std::ranges::lower_bound(*by_start_, window->first_unix, {}, &Timed::latest_so_far_unix);
         log != by_start_->end() && log->stretch.first_unix <= window->last_unix; ++log) {
      if (log->stretch.last_unix >= window->first_unix) places.insert(log->place);
    }
  }
  std::vector<const Item*> listed;
  std::ranges::transform(places, std::back_inserter(listed), [&](std::size_t place) { return logs_[place]; });
  return listed;
}

}  // namespace wattmark::ingest
