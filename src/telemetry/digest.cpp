#include "telemetry/digest.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "telemetry/energy_counter.hpp"
#include "telemetry/log_scan.hpp"
#include "telemetry/sample_columns.hpp"
#include "telemetry/stale.hpp"
#include "telemetry/value_counts.hpp"

namespace wattmark::telemetry {
namespace {

// GPUs whose stamps are far out of order are read again and sorted, as many at a time as fit in this.
constexpr std::uint64_t sorting_bytes = std::uint64_t{256} << 20;

// Sums up one device's samples, which come in order of time with no repeated stamp.
class DeviceTally {
 public:
  void prefetch(const Sample& sample) const { values_[slot::power].prefetch(sample.readings[slot::power]); }

  void add(const Sample& sample, bool timed) {
    const double watts = sample.readings[slot::power];
    if (std::isnan(watts)) return;
    for (std::size_t i = 0; i < slot::counter; ++i) {
      if (!std::isnan(sample.readings[i])) values_[i].add(sample.readings[i]);
    }
    if (const double counter = sample.readings[slot::counter]; !std::isnan(counter)) {
      if (counter_readings_++ == 0) first_counter_j_ = counter;
      counter_fell_ = counter_fell_ || counter < last_counter_j_;
      last_counter_j_ = counter;
    }
    if (!timed) return;
    if (timed_samples_++ == 0) {
      first_at_ = sample.time;
    } else {
      energy_j_ += trapezoid_j(sample.time - last_at_, last_w_, watts);
      max_gap_ = std::max(max_gap_, sample.time - last_at_);
    }
    last_at_ = sample.time;
    last_w_ = watts;
    still_.add(sample);
  }

  DeviceDigest digest(const records::DeviceLog& device) const {
    DeviceDigest digest{device.id, device.kind, device.host, device.uuid, device.role, device.power_field};
    for (std::size_t i = 0; i < slot::counter; ++i) {
      const auto reading = values_[i].digest();
      if (reading) digest.readings[reading_names[i]] = *reading;
      if (reading && i == slot::power) digest.samples = reading->samples;
    }
    if (timed_samples_ > 0) {
      digest.first_at = first_at_;
      digest.last_at = last_at_;
    }
    if (timed_samples_ > 1) {
      if (const auto joules = static_cast<double>(energy_j_); std::isfinite(joules)) digest.energy_j = joules;
      digest.max_gap_s = to_seconds(max_gap_);
    }
    digest.counter_fell = counter_fell_;
    if (counter_readings_ > 1 && !counter_fell_) digest.counter_rise_j = last_counter_j_ - first_counter_j_;
    return digest;
  }

  const StillWatch& still() const { return still_; }

 private:
  std::array<ValueCounts, slot::counter> values_;
  std::uint64_t timed_samples_ = 0, counter_readings_ = 0;
  WallTime first_at_, last_at_;
  Duration max_gap_{};
  long double energy_j_ = 0;
  double last_w_ = 0, first_counter_j_ = 0, last_counter_j_ = no_reading;
  bool counter_fell_ = false;
  StillWatch still_;
};

Digest digest_of_tallies(const records::TelemetryLog& log, const std::vector<DeviceTally>& tallies) {
  Digest digest{.name = log.name,
                .collector = log.collector,
                .skipped_rows = log.skipped_rows,
                .sidecars = log.sidecars};
  StaleHosts stale;
  for (std::size_t i = 0; i < log.devices.size(); ++i) {
    const DeviceDigest& device = digest.devices.emplace_back(tallies[i].digest(log.devices[i]));
    if (device.kind == "gpu" && device.samples > 0) stale.add(device.host, tallies[i].still());
  }
  digest.stale_hosts = stale.hosts();
  return digest;
}

// Puts right the slight disorder that a clock stepping back leaves, by holding the latest samples.
class RecentSamples {
 public:
  // False if the sample belongs before some that were already passed on.
  bool add(const Sample& sample, DeviceTally& tally) {
    if (merger_.is_past(sample.time)) return false;
    tally.prefetch(sample);
    if (held_.empty() || held_.back().time <= sample.time) {
      held_.push_back(sample);
    } else {
      held_.insert(std::ranges::upper_bound(held_, sample.time, {}, &Sample::time), sample);
    }
    if (held_.size() == 2 * reach) pass_on(reach, tally);
    return true;
  }

  void flush(DeviceTally& tally) {
    pass_on(held_.size(), tally);
    merger_.flush([&](const Sample& sample) { tally.add(sample, true); });
  }

 private:
  static constexpr std::size_t reach = 128;

  void pass_on(std::size_t count, DeviceTally& tally) {
    for (const Sample& held : std::span(held_).first(count)) {
      merger_.add(held, [&](const Sample& sample) { tally.add(sample, true); });
    }
    held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(count));
  }

  std::vector<Sample> held_;
  StampMerger merger_;
};

// The first pass, which is the only one for a GPU whose stamps never go far back.
class StreamingTallies {
 public:
  void add(const ScannedSample& scanned) {
    const std::size_t device = scanned.device;
    if (device >= recent_.size()) {
      tallies.resize(device + 1);
      recent_.resize(device + 1);
      unsorted.resize(device + 1);
    }
    if (scanned.voids_earlier_power) {
      tallies[device] = {};
      recent_[device] = {};
      unsorted[device] = 0;
    }
    if (!scanned.timed) return tallies[device].add(scanned.sample, false);
    if (unsorted[device] == 0 && !recent_[device].add(scanned.sample, tallies[device])) unsorted[device] = 1;
  }

  void flush() {
    for (std::size_t i = 0; i < tallies.size(); ++i) recent_[i].flush(tallies[i]);
  }

  std::vector<DeviceTally> tallies;
  std::vector<std::uint8_t> unsorted;

 private:
  std::vector<RecentSamples> recent_;
};

// Reads the log again for as many unsorted devices as fit in memory. False if none was left.
bool tally_some_unsorted(TextStream& stream, const ReadOptions& options, const Scan& scan,
                         StreamingTallies& state) {
  std::vector<std::optional<SampleColumns>> held(state.tallies.size());
  std::vector<std::uint64_t> rows_left = scan.rows_by_device;  // A log may still be growing.
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < held.size(); ++i) {
    const std::uint64_t needed = rows_left[i] * sizeof(Sample);
    if (state.unsorted[i] == 0 || (bytes > 0 && bytes + needed > sorting_bytes)) continue;
    bytes += needed;
    held[i].emplace(rows_left[i]);
    state.unsorted[i] = 0;
  }
  if (bytes == 0) return false;

  stream.rewind();
  scan_log(stream, options, [&](std::span<const ScannedSample> samples) {
    for (const ScannedSample& scanned : samples) {
      if (scanned.device >= held.size() || rows_left[scanned.device] == 0) continue;
      std::optional<SampleColumns>& columns = held[scanned.device];
      if (!columns) continue;
      if (scanned.voids_earlier_power) columns->void_power();
      columns->add(scanned.sample);
      --rows_left[scanned.device];
    }
  });
  for (std::size_t i = 0; i < held.size(); ++i) {
    const std::optional<SampleColumns>& columns = held[i];
    if (!columns) continue;
    state.tallies[i] = {};
    columns->for_each_in_order([&](const Sample& sample) { state.tallies[i].add(sample, true); });
  }
  return true;
}

Digest digest_of_stream(TextStream& stream, const ReadOptions& options) {
  StreamingTallies state;
  const Scan scan = scan_log(stream, options, [&](std::span<const ScannedSample> samples) {
    for (const ScannedSample& sample : samples) state.add(sample);
  });
  state.flush();
  while (tally_some_unsorted(stream, options, scan, state)) {
  }
  Digest digest = digest_of_tallies(scan.log, state.tallies);
  std::ranges::sort(digest.devices, id_comes_before, &DeviceDigest::id);
  return digest;
}

}  // namespace

Digest digest(const records::TelemetryLog& log) {
  std::vector<DeviceTally> tallies(log.devices.size());
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const SampleView samples(log.devices[i]);
    for (std::size_t at = 0; at < samples.size(); ++at)
      tallies[i].add(samples[at], !log.devices[i].times.empty());
  }
  return digest_of_tallies(log, tallies);
}

Digest digest_file(const std::string& path, const ReadOptions& options) {
  TextStream stream = open_log(path);
  // A pipe cannot be read again if its stamps turn out to be unsorted.
  Digest result =
      stream.can_rewind() ? digest_of_stream(stream, options) : digest(read_log(std::move(stream), options));
  attach_counters_beside(result.sidecars, path);
  return result;
}

std::optional<double> total_gpu_energy_j(const Digest& digest) {
  std::optional<double> total;
  for (const DeviceDigest& device : digest.devices) {
    if (device.kind != "gpu" || device.samples == 0) continue;
    if (!device.energy_j) return std::nullopt;
    total = total.value_or(0) + *device.energy_j;
  }
  return total;
}

}  // namespace wattmark::telemetry
