#include "report/compare/level_changes.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <queue>

namespace wattmark::report {
namespace {

using Stretch = std::span<const double>;

// That a steady series seems to change: once for the series as a whole, and once for all its windows.
constexpr double false_change_chance = 0.01;
constexpr std::size_t shortest_window = 8;
constexpr std::size_t longest_run_of_strays = 4;
// A place stays possible until it is this much less likely than the best, as a natural logarithm.
constexpr double likelihood_margin = 3;

struct Middle {
  double low, high;  // The two middle values, or the one twice.
  double distance;   // Of all the values from there.
};

// Element k is of the first k + 1 values.
template <class Iterator>
std::vector<Middle> running_middles(Iterator first, Iterator last) {
  std::priority_queue<double> lower;
  std::priority_queue<double, std::vector<double>, std::greater<>> upper;
  double upper_less_lower = 0;
  std::vector<Middle> middles;
  for (; first != last; ++first) {
    upper.push(*first);
    upper_less_lower += *first - 2 * upper.top();
    lower.push(upper.top());
    upper.pop();
    if (lower.size() > upper.size() + 1) {
      upper_less_lower += 2 * lower.top();
      upper.push(lower.top());
      lower.pop();
    }
    const bool odd = lower.size() > upper.size();
    middles.push_back(
        {lower.top(), odd ? lower.top() : upper.top(), upper_less_lower + (odd ? lower.top() : 0)});
  }
  return middles;
}

// Equal values share the mean of their ranks.
std::vector<double> ranks_of(Stretch values) {
  std::vector<double> sorted(values.begin(), values.end()), ranks;
  std::ranges::sort(sorted);
  for (const double value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) + (last - sorted.begin())) / 2);
  }
  return ranks;
}

// How much of the values' scatter each cut explains.
class CutMeans {
 public:
  explicit CutMeans(Stretch values) : count_(static_cast<double>(values.size())) {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count_;
    for (const double value : values) {
      sums_.push_back(sums_.back() + value - mean);
      squares_ += (value - mean) * (value - mean);
    }
  }

  // The later mean less the earlier.
  double step(std::size_t at) const { return -sums_[at] / weight(at); }
  double explained_share(std::size_t at) const { return squares_ > 0 ? -sums_[at] * step(at) / squares_ : 0; }

 private:
  double weight(std::size_t at) const {
    return static_cast<double>(at) * (1 - static_cast<double>(at) / count_);
  }

  double count_, squares_ = 0;
  std::vector<double> sums_{0};
};

// How far single values have strayed from both their neighbours.
struct Strays {
  double up = 0, down = 0;

  explicit Strays(Stretch values) {
    for (std::size_t at = 1; at + 1 < values.size(); ++at) {
      up = std::max(up, values[at] - std::max(values[at - 1], values[at + 1]));
      down = std::max(down, std::min(values[at - 1], values[at + 1]) - values[at]);
    }
  }

  // A few that fall together look like a level, which Student's test cannot know. The margin is for
  // strays larger than any seen alone.
  bool could_make(double height) const { return height <= 1.5 * up && -height <= 1.5 * down; }
};

// Every way to cut a stretch into two levels.
class Cuts {
 public:
  explicit Cuts(Stretch values)
      : values_(values),
        heads_(running_middles(values.begin(), values.end())),
        tails_(running_middles(values.rbegin(), values.rend())) {}

  // Student's test can tell a large step from a few results, and the rank test is blind to stray ones.
  bool show_a_change(double chance, const Strays& strays) const {
    const CutMeans plain(values_), ranked(ranks_of(values_));
    double by_value = 0, by_rank = 0;
    for (std::size_t at = shortest_level; at <= last(); ++at) {
      if (!middle_moves(at, plain.step(at))) continue;
      const std::size_t after = values_.size() - at;
      if (std::min(at, after) > longest_run_of_strays ||
          !strays.could_make(at < after ? -plain.step(at) : plain.step(at)))
        by_value = std::max(by_value, plain.explained_share(at));
      by_rank = std::max(by_rank, ranked.explained_share(at));
    }
    const auto count = static_cast<double>(values_.size());
    const double t = std::sqrt((count - 2) * by_value / std::max(1 - by_value, 1e-12));
    const double z = std::sqrt((count - 1) * by_rank);
    if (std::max(t, z) < 3) return false;  // Below any limit, which is dear to work out.
    // Two tests, two directions, and each cut.
    const double tail = chance / 4 / static_cast<double>(last() - shortest_level + 1);
    return t > student_limit(tail, count - 2) ||
           z > student_limit(tail, std::numeric_limits<double>::infinity());
  }

  // By the distance from the medians, which one stray result does not move.
  std::size_t best() const {
    std::size_t best = shortest_level;
    for (std::size_t at = best + 1; at <= last(); ++at) {
      if (distance(at) < distance(best)) best = at;
    }
    return best;
  }

  // The first and last cut that fit nearly as well as this one.
  std::pair<std::size_t, std::size_t> rivals_of(std::size_t chosen) const {
    const double limit = distance(chosen) * std::exp(likelihood_margin / static_cast<double>(values_.size()));
    std::pair range(chosen, chosen);
    for (std::size_t at = shortest_level; at <= last(); ++at) {
      if (distance(at) <= limit) range = {std::min(range.first, at), std::max(range.second, at)};
    }
    return range;
  }

 private:
  std::size_t last() const { return values_.size() - shortest_level; }
  const Middle& head(std::size_t at) const { return heads_[at - 1]; }
  const Middle& tail(std::size_t at) const { return tails_[values_.size() - at - 1]; }
  double distance(std::size_t at) const { return head(at).distance + tail(at).distance; }

  // Stray results move a mean and leave the median.
  bool middle_moves(std::size_t at, double step) const {
    return (step > 0 ? tail(at).low - head(at).high : head(at).low - tail(at).high) > std::abs(step) / 2;
  }

  Stretch values_;
  std::vector<Middle> heads_, tails_;
};

// A regression that was later mended barely shows in the whole, so ever shorter windows are tried after it.
std::optional<std::size_t> first_cut(Stretch values, const Strays& strays) {
  if (values.size() < shortest_history) return std::nullopt;
  if (const Cuts whole(values); whole.show_a_change(false_change_chance, strays)) return whole.best();
  std::vector<std::size_t> lengths;
  for (std::size_t length = (values.size() + 1) / 2; length >= shortest_window; length = (length + 1) / 2)
    lengths.push_back(length);
  for (const std::size_t length : lengths) {
    const std::size_t windows = 2 * ((values.size() + length - 1) / length) - 1;
    for (std::size_t window = 0; window < windows; ++window) {
      const std::size_t start = window * (values.size() - length) / (windows - 1);
      const Cuts part(values.subspan(start, length));
      if (part.show_a_change(false_change_chance / static_cast<double>(lengths.size() * windows), strays))
        return start + part.best();
    }
  }
  return std::nullopt;
}

// Where each level starts, and the end.
std::vector<std::size_t> level_edges(Stretch values) {
  const Strays strays(values);
  std::vector<std::size_t> edges{0, values.size()};
  for (std::size_t level = 0; level + 1 < edges.size();) {
    if (const auto cut = first_cut(values.subspan(edges[level], edges[level + 1] - edges[level]), strays)) {
      edges.insert(edges.begin() + static_cast<std::ptrdiff_t>(level) + 1, edges[level] + *cut);
    } else {
      ++level;
    }
  }
  return edges;
}

// Yuen's trimmed mean.
Estimate level_of(Stretch values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  const std::size_t cut = sorted.size() / 5, kept = sorted.size() - 2 * cut;
  const double low = sorted[cut], high = sorted[cut + kept - 1];
  const double mean = mean_of_repeats(std::span(sorted).subspan(cut, kept)).value().value;
  for (double& value : sorted) value = std::clamp(value, low, high);
  const Estimate clamped = mean_of_repeats(sorted).value();
  const auto pairs_in = [](std::size_t count) { return static_cast<double>(count * (count - 1)); };
  return {mean, clamped.error * std::sqrt(pairs_in(sorted.size()) / pairs_in(kept)),
          static_cast<double>(kept - 1)};
}

LevelChange level_change_at(Stretch values, std::size_t from, std::size_t at, std::size_t to, ChangeIn unit) {
  const Estimate a = level_of(values.subspan(from, at - from)), b = level_of(values.subspan(at, to - at));
  const double error = std::hypot(a.error, b.error);
  const double freedom =
      error > 1e-12
          ? std::pow(error, 4) / (std::pow(a.error, 4) / a.freedom + std::pow(b.error, 4) / b.freedom)
          : 1;
  const Interval interval = Estimate{b.value - a.value, error, freedom}.interval();
  const auto level = [&](double value) { return unit == ChangeIn::percent ? std::exp(value) : value; };
  const auto amount = [&](double step) { return unit == ChangeIn::percent ? 100 * std::expm1(step) : step; };
  const auto [earliest, latest] = Cuts(values.subspan(from, to - from)).rivals_of(at - from);
  return {at,
          from + earliest,
          from + latest,
          at - from,
          to - at,
          level(a.value),
          level(b.value),
          amount(b.value - a.value),
          {amount(interval.low), amount(interval.high)}};
}

}  // namespace

std::vector<LevelChange> level_changes(std::span<const double> values, ChangeIn unit, double tolerance) {
  std::vector<double> scaled(values.begin(), values.end());
  if (unit == ChangeIn::percent) {
    for (double& value : scaled) value = std::log(value);
  }
  std::vector<std::size_t> edges = level_edges(scaled);
  // A cut was placed before its neighbours were known.
  for (std::size_t at = 1; at + 1 < edges.size(); ++at)
    edges[at] =
        edges[at - 1] + Cuts(Stretch(scaled).subspan(edges[at - 1], edges[at + 1] - edges[at - 1])).best();
  // The smallest goes first and its levels join, so that small steps can add up to one that matters.
  while (true) {
    std::vector<LevelChange> changes;
    for (std::size_t at = 1; at + 1 < edges.size(); ++at)
      changes.push_back(level_change_at(scaled, edges[at - 1], edges[at], edges[at + 1], unit));
    const auto smallest = std::ranges::min_element(
        changes, {}, [](const LevelChange& change) { return std::abs(change.amount); });
    if (smallest == changes.end() || std::abs(smallest->amount) > tolerance) return changes;
    edges.erase(edges.begin() + (smallest - changes.begin()) + 1);
  }
}

}  // namespace wattmark::report
