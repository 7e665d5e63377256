#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "records/curve_key.hpp"
#include "report/regression.hpp"
#include "report/republished.hpp"

// A track is the results of one configuration, oldest first. Unofficial runs are on none.
namespace wattmark::report {

// What points, scores and router cells have in common on a track.
struct TrackEntry {
  std::optional<WallTime> date;
  records::Run run;  // With the commit and CI run of its case, if it was measured here.
  bool valid = false;
  bool last_of_day = false;  // The last valid one of its UTC day.
  Judgement judgement;
  std::size_t copies = 0;  // How often it was published again. Those are not on the track.
};

// date, commit, commit_url, run_id, run_url, valid, last_of_day and copies.
json::object entry_json(const TrackEntry& entry);

// The run of a point, with the commit and link of the CI job that measured it.
records::Run run_with_origin(const records::Point& point);

// Leaves each measurement where it was first published.
template <class Entry, class ImprintOf>
void fold_copies(std::vector<Entry>& track, const ImprintOf& imprint) {
  std::vector<const records::Run*> runs;
  runs.reserve(track.size());
  for (const Entry& entry : track) runs.push_back(&entry.run);
  const std::vector<std::size_t> originals =
      originals_among(runs, [&](std::size_t at) { return imprint(track[at]); });
  for (std::size_t at = 0; at < track.size(); ++at) {
    if (originals[at] != at) ++track[originals[at]].copies;
  }
  std::vector<Entry> kept;
  kept.reserve(track.size());
  for (std::size_t at = 0; at < track.size(); ++at) {
    if (originals[at] == at) kept.push_back(std::move(track[at]));
  }
  track = std::move(kept);
}

// Puts it in order, folds its copies, and sets last_of_day.
template <class Entry, class ImprintOf>
void settle_track(std::vector<Entry>& track, const ImprintOf& imprint) {
  std::stable_sort(track.begin(), track.end(), [](const Entry& a, const Entry& b) {
    return a.date != b.date ? a.date < b.date : records::is_older(a.run, b.run);
  });
  fold_copies(track, imprint);
  std::optional<std::chrono::sys_days> later_day;
  for (auto entry = track.rbegin(); entry != track.rend(); ++entry) {
    if (!entry->valid || !entry->date) continue;
    const auto day = std::chrono::floor<std::chrono::days>(*entry->date);
    entry->last_of_day = later_day != day;
    later_day = day;
  }
}

// What the entry at `place` is judged against, newest first: valid results that are `alike`, one for each
// earlier time. Without dates nothing is known to be earlier.
template <class Entry, class Alike>
std::vector<const Entry*> results_before(const std::vector<Entry>& track, std::size_t place,
                                         const Alike& alike) {
  std::vector<const Entry*> earlier;
  if (!track[place].valid) return earlier;
  for (std::size_t at = place; at-- > 0 && track[at].date && earlier.size() < recent_results;) {
    const Entry& later = earlier.empty() ? track[place] : *earlier.back();
    if (track[at].valid && track[at].date < later.date && alike(track[at])) earlier.push_back(&track[at]);
  }
  return earlier;
}

}  // namespace wattmark::report
