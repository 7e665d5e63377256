#pragma once

#include <algorithm>
#include <optional>

#include "load/reply_reader.hpp"

namespace wattmark::load {

// The loop looks at its sockets this often, which bounds how far back the times of merged chunks are in
// doubt.
constexpr Duration heartbeat = std::chrono::milliseconds(5);

// Waking for every chunk costs more than reading it. Arrival times are the kernel's, so a busy loop can let
// chunks pile up for a moment. Only two of one stream that meet in a pause lose anything: the earlier takes
// the later one's time. So the pause stays small against the gap, the TTFT and the decode time.
class Gathering {
 public:
  // How long to let chunks pile up before the next read. Zero means wake at the next event.
  Duration pause(Duration since_last_chunk) const {
    // An engine's batch makes its chunks together, and between two batches there is nothing to gather.
    return since_last_chunk < pause_ / 2 ? pause_ : Duration{};
  }

  // How long to wait for an event. Once the server is known to send its chunks apart, there is little doubt
  // to bound, and a wake-up costs as much as two chunks.
  static Duration longest_wait(const Observations& seen) {
    const bool sent_apart = seen.later_chunks > 1000 && seen.merged_chunks < seen.later_chunks / 100;
    return sent_apart ? 3 * heartbeat : heartbeat;
  }

  // Call every few tens of milliseconds.
  void observe(const Observations& seen, Duration interval) {
    const auto first = static_cast<std::int64_t>(seen.first_chunks - before_.first_chunks);
    const auto later = static_cast<std::int64_t>(seen.later_chunks - before_.later_chunks);
    if (first > 0) first_chunk_wait_ = (seen.first_chunk_waits - before_.first_chunk_waits) / first;
    pause_ = {};
    if (later > 0 && first_chunk_wait_) {
      const Duration gap = (seen.chunk_gaps - before_.chunk_gaps) / later;
      const Duration decode_time = seen.chunk_gaps / static_cast<std::int64_t>(seen.first_chunks);
      const Duration pause = std::min({longest, gap / 4, *first_chunk_wait_ / 100, decode_time / 100});
      if (pause * later >= interval * least_chunks_per_pause) pause_ = pause;
    }
    before_ = seen;
  }

 private:
  static constexpr Duration longest = std::chrono::milliseconds(2);
  static constexpr int least_chunks_per_pause = 2;

  Observations before_;
  std::optional<Duration> first_chunk_wait_;
  Duration pause_{};
};

}  // namespace wattmark::load
