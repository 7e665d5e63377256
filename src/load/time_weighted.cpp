#include "load/time_weighted.hpp"

#include <algorithm>
#include <optional>
#include <span>

#include "load/time_weighted_steps.hpp"
#include "load/time_weighted_values.hpp"

namespace wattmark::load {
// Named, since TimeWeightedMeter::State holds these types.
inline namespace weighting {

// A request makes three phase changes, and a chunk change for each chunk. A change kept exactly costs about
// ten times the CPU of a sampled one.
constexpr std::size_t exact_changes = std::size_t{1} << 18;

// What changes when a request is sent, starts to decode, or ends. Rates are tokens per second.
struct PhaseLevel {
  std::int32_t prefilling = 0, decoding = 0;
  double prefill_rate = 0, even_decode_rate = 0;

  void operator+=(const PhaseLevel& by) {
    prefilling += by.prefilling;
    decoding += by.decoding;
    prefill_rate += by.prefill_rate;
    even_decode_rate += by.even_decode_rate;
  }
};

// What changes with each chunk.
struct ChunkLevel {
  std::int32_t live = 0, decoding = 0;
  double tokens = 0, decode_rate = 0;

  void operator+=(const ChunkLevel& by) {
    live += by.live;
    decoding += by.decoding;
    tokens += by.tokens;
    decode_rate += by.decode_rate;
  }
};

double tokens_per_s(double tokens, Duration over) {
  return over > Duration::zero() ? tokens * 1e9 / static_cast<double>(over.count()) : 0;
}

// A quantity's value, and the number of requests in its phase: with none, the phase is idle.
struct PhaseReading {
  double value;
  std::int32_t requests;

  PhaseReading per_user() const { return {requests > 0 ? value / requests : 0, requests}; }
};

PhaseReading head_count(std::int32_t requests) {
  return {static_cast<double>(requests), requests};
}

}  // namespace weighting

struct TimeWeightedMeter::State {
  StepFunction<PhaseLevel> phases{exact_changes};
  StepFunction<ChunkLevel> chunks{exact_changes};
  Duration start = Duration::max(), end = Duration::min();
  bool any_completed = false, any_decoded = false, any_whole_reply = false, input_known = true;

  void add_phases(Duration sent, Duration first, Duration last, double input, double later_output) {
    const double prefill_rate = tokens_per_s(input, first - sent);
    const double decode_rate = tokens_per_s(later_output, last - first);
    phases.change(sent, {1, 0, prefill_rate, 0});
    if (last == first) return phases.change(first, {-1, 0, -prefill_rate, 0});
    phases.change(first, {-1, 1, -prefill_rate, decode_rate});
    phases.change(last, {0, -1, 0, -decode_rate});
  }

  void add_chunks(Duration sent, std::span<const Duration> times, double input, double later_output) {
    chunks.change(sent, {1, 0, input, 0});
    if (times.back() == times.front()) return chunks.change(times.back(), {-1, 0, -input, 0});

    std::size_t timed_gaps = 0;
    for (std::size_t next = 1; next < times.size(); ++next)
      timed_gaps += times[next] > times[next - 1] ? 1 : 0;
    const double per_timed_gap = later_output / static_cast<double>(timed_gaps);
    const double per_chunk = later_output / static_cast<double>(times.size() - 1);

    ChunkLevel by{.decoding = 1, .tokens = 1};
    double held = input, rate = 0;
    for (std::size_t next = 1; next < times.size(); ++next) {
      if (times[next] > times[next - 1]) {
        const double next_rate = tokens_per_s(per_timed_gap, times[next] - times[next - 1]);
        by.decode_rate = next_rate - std::exchange(rate, next_rate);
        held += by.tokens;
        chunks.change(times[next - 1], std::exchange(by, {}));
      }
      by.tokens += per_chunk;
    }
    // The last chunk is held for a moment before all is freed, so that the peak is the whole context.
    chunks.change(times.back() - Duration(1), by);
    chunks.change(times.back(), {-1, -1, -(held + by.tokens), -rate});
  }

  template <class Level, class Read>
  HeldValues::Figures measure(StepFunction<Level>& function, HeldValues& values, const Read& read) {
    function.walk(start, end, [&](const Level& level, double ns) {
      const PhaseReading reading = read(level);
      reading.requests > 0 ? values.hold(reading.value, ns) : values.idle(ns);
    });
    return values.take_figures();
  }
};

TimeWeightedMeter::TimeWeightedMeter() : state_(std::make_unique<State>()) {}
TimeWeightedMeter::~TimeWeightedMeter() = default;

// An unfinished request did load the server, so it counts as far as it got. A failed one does not count.
void TimeWeightedMeter::add(const records::Request& request) {
  if (request.outcome == records::Outcome::failed) return;
  State& state = *state_;
  const auto input = request.input_tokens ? request.input_tokens : request.asked_input_tokens;
  state.input_known = state.input_known && input;
  const double input_tokens = input ? *input : 0;  // Unknown input withholds every figure that needs it.
  state.start = std::min(state.start, request.sent);
  if (request.chunks.empty()) {
    state.add_phases(request.sent, request.ended, request.ended, 0, 0);
    return state.add_chunks(request.sent, {&request.ended, 1}, input_tokens, 0);
  }

  const Duration first = request.chunks.front(), last = request.chunks.back();
  const auto output = request.output_tokens.value_or(static_cast<std::uint32_t>(request.chunks.size()));
  const double later_output = std::max(output, 1U) - 1;
  state.end = std::max(state.end, last);
  state.any_completed |= request.outcome == records::Outcome::completed;
  state.any_decoded |= last > first;
  state.any_whole_reply |= last == first && later_output > 0;
  state.add_phases(request.sent, first, last, input_tokens, later_output);
  state.add_chunks(request.sent, request.chunks, input_tokens, later_output);
}

std::map<std::string, records::TimeWeighted> TimeWeightedMeter::finish() {
  State& state = *state_;
  std::map<std::string, records::TimeWeighted> figures;
  if (!state.any_completed || state.end <= state.start) return figures;

  HeldValues values(exact_changes);
  const auto phases = [&](const auto& read) { return state.measure(state.phases, values, read); };
  const auto chunks = [&](const auto& read) { return state.measure(state.chunks, values, read); };
  const auto keep_throughput = [&](const std::string& name, const HeldValues::Figures& measured) {
    figures["effective_" + name] = measured.effective;
    if (measured.active) figures["active_" + name] = *measured.active;
  };

  figures["effective_concurrency"] =
      phases([](const PhaseLevel& at) { return head_count(at.prefilling + at.decoding); }).effective;
  // Replies that come whole do not show where prefill ends.
  if (state.any_whole_reply && !state.any_decoded) return figures;

  figures["effective_prefill_concurrency"] =
      phases([](const PhaseLevel& at) { return head_count(at.prefilling); }).effective;
  figures["effective_decode_concurrency"] =
      phases([](const PhaseLevel& at) { return head_count(at.decoding); }).effective;
  const auto decode = [](const ChunkLevel& at) { return PhaseReading{at.decode_rate, at.decoding}; };
  const auto even = phases([](const PhaseLevel& at) {
    return PhaseReading{at.even_decode_rate, at.decoding};
  });
  auto by_chunk = chunks(decode);
  // Both spread the same tokens over the same time, but sampling can miss the brief peaks of a burst.
  by_chunk.effective.mean = even.effective.mean;
  if (by_chunk.active && even.active) by_chunk.active->mean = even.active->mean;
  keep_throughput("even_decode_throughput", even);
  keep_throughput("decode_throughput", by_chunk);
  keep_throughput("decode_throughput_per_user",
                  chunks([&](const ChunkLevel& at) { return decode(at).per_user(); }));
  if (!state.input_known) return figures;

  const auto prefill = [](const PhaseLevel& at) { return PhaseReading{at.prefill_rate, at.prefilling}; };
  keep_throughput("prefill_throughput", phases(prefill));
  keep_throughput("prefill_throughput_per_user",
                  phases([&](const PhaseLevel& at) { return prefill(at).per_user(); }));
  // As in AIPerf, the total takes decode at its even rate.
  keep_throughput("total_throughput", phases([](const PhaseLevel& at) {
                    return PhaseReading{at.prefill_rate + at.even_decode_rate, at.prefilling + at.decoding};
                  }));
  figures["tokens_in_flight"] = chunks([](const ChunkLevel& at) {
                                  return PhaseReading{at.tokens, at.live};
                                }).effective;
  return figures;
}

}  // namespace wattmark::load
