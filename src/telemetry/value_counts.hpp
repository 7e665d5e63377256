#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "telemetry/digest.hpp"

namespace wattmark::telemetry {

// How often each value occurred. A sensor has few distinct values, so exact percentiles need little memory
// however long the log is.
class ValueCounts {
 public:
  // Nearly every reading is a whole number or has two decimals. Those index a table, which is several times
  // quicker than hashing.
  void add(double value) {
    ++samples_;
    if (value >= 0 && value < max_tabled) {
      const auto whole = static_cast<std::int32_t>(value);
      if (whole == value && count_in(wholes_, whole)) return;
      const auto hundredths = static_cast<std::int32_t>(value * 100 + 0.25);
      if (hundredths / 100.0 == value && count_in(hundredths_, hundredths)) return;
    }
    const std::size_t place = place_of(value);
    ++entries_[place].count;
  }

  // Call some time before add(). Several GPUs' tables of watts together outgrow the nearer caches.
  void prefetch(double value) const {
    const double place = value * 100;
    if (place >= 0 && place < static_cast<double>(hundredths_.size()))
      __builtin_prefetch(&hundredths_[static_cast<std::size_t>(place)], 1);
  }

  std::optional<ReadingDigest> digest() const;

 private:
  struct Entry {
    double value = 0;
    std::uint64_t count = 0;  // 0: the place is free.
  };

  static constexpr double max_tabled = 10'000;

  bool count_in(std::vector<std::uint32_t>& table, std::int32_t place) const {
    const auto index = static_cast<std::size_t>(place);
    if (index >= table.size()) {
      if (index > 4 * samples_) return false;  // A short log must not pay for a long table.
      table.resize(index + 1);
    }
    ++table[index];
    return true;
  }
  std::size_t place_of(double value);
  std::size_t probe(double value) const;

  std::uint64_t samples_ = 0;
  std::vector<std::uint32_t> wholes_, hundredths_;
  std::vector<Entry> entries_;  // An open-addressed hash table for the rest.
  std::size_t distinct_ = 0;
};

}  // namespace wattmark::telemetry
