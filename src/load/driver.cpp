#include "load/driver.hpp"

#include <algorithm>
#include <limits>

#include "load/gathering.hpp"

namespace wattmark::load {

using namespace std::chrono_literals;

namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();
constexpr std::size_t most_built_bytes = std::size_t{64} << 20;

}  // namespace

Driver::Driver(Stage& stage, net::Loop& loop, Client& client, std::uint32_t thread)
    : context_{stage, loop, client, *this},
      stage_(stage),
      phase_(stage.phase),
      thread_(thread),
      lanes_(phase_.pacing.concurrency ? share_of(*phase_.pacing.concurrency) : unlimited),
      most_in_flight_(phase_.pacing.max_in_flight ? share_of(*phase_.pacing.max_in_flight) : unlimited),
      out_of_plays_(lanes_ == 0),
      next_start_(loop, [this] { start_plays(); }) {
  if (phase_.pacing.requests_per_s) pacer_.emplace(phase_.pacing, phase_.seed);
}

std::uint64_t Driver::share_of(std::uint64_t total) const {
  return total / stage_.threads + (thread_ < total % stage_.threads ? 1 : 0);
}

bool Driver::build_play() {
  while (!out_of_plays_) {
    // Threads take turns at a timetable and at the lanes' first plays; later plays go to whoever is free.
    const bool by_turns = !phase_.closed_loop() || plays_built_ < lanes_;
    const std::uint64_t number =
        by_turns ? thread_ + plays_built_ * stage_.threads : *phase_.pacing.concurrency + stage_.next_play++;
    ++plays_built_;
    const Extent& extent = phase_.extent;
    out_of_plays_ = (extent.conversations && number >= *extent.conversations) ||
                    (extent.requests && number >= *extent.requests);
    auto conversation = out_of_plays_ ? nullptr : phase_.open(number);
    if (!conversation) continue;

    Play& play =
        built_.emplace_back(Play{std::make_unique<Agent>(context_, std::move(conversation), number)});
    built_bytes_ += play.root->built_bytes();
    if (pacer_) play.due = pacer_->due(number);
    if (phase_.pacing.fixed_schedule)
      play.due = from_seconds(to_seconds(phase_.scheduled_at(number)) / phase_.pacing.speedup);
    return true;
  }
  return false;
}

void Driver::build_ahead(Instant until) {
  // With several threads, plays that one has built are out of the others' reach, so a closed loop builds few.
  const std::uint64_t enough = !phase_.closed_loop() ? 256
                               : stage_.threads > 1  ? 1
                                                     : std::min<std::uint64_t>(lanes_, 256);
  while (built_.size() < enough && built_bytes_ < most_built_bytes && build_play() &&
         net::Loop::now() < until) {
  }
}

void Driver::prepare(const StopFlag& stop) {
  if (!phase_.closed_loop()) return build_ahead(Instant::max());
  while (built_.size() < lanes_ && built_bytes_ < most_built_bytes && !stop && build_play()) {
  }
  if (phase_.pacing.ramp_s > 0) return;
  Client& client = context_.client;
  const std::uint64_t wanted = std::min(out_of_plays_ ? built_.size() : lanes_, most_in_flight_);
  while (client.idle() < wanted && !stop) {
    client.connect_ahead();
    if (client.idle() % 64 == 0) context_.loop.step({});
  }
  const Instant enough = net::Loop::now() + std::min<Duration>(3s, stage_.endpoint.timeout());
  while (client.still_connecting() && !stop && net::Loop::now() < enough) context_.loop.step(heartbeat);
}

void Driver::run() {
  constexpr Duration posting_interval = 25ms;
  Gathering gathering;
  const Observations& seen = context_.client.observations();
  Instant now = net::Loop::now(), posted_at = now;
  context_.loop.step({});  // Learns which idle connections have closed since they were last looked at.
  start_plays();
  while (!done(now)) {
    const Duration pause = gathering.pause(now - stage_.origin - seen.last_chunk_at);
    const bool gathers = pause > Duration{};
    context_.loop.step(gathers ? pause : Gathering::longest_wait(seen), gathers);
    ended_.clear();
    now = net::Loop::now();
    if (!stage_.gate.closed(now)) build_ahead(now + 200us);
    if (now - posted_at >= posting_interval) {
      gathering.observe(seen, now - std::exchange(posted_at, now));
      const std::size_t batch_size = finished_.size();
      if (batch_size > 0) stage_.mailbox.post(finished_);
      finished_.reserve(batch_size + batch_size / 4);
    }
  }
  context_.client.cancel_all();
  stage_.mailbox.post(finished_);
}

bool Driver::done(Instant now) const {
  if (stage_.gate.cancels(now)) return true;
  return context_.client.in_flight() == 0 &&
         (stage_.gate.closed(now) || (out_of_plays_ && built_.empty() && live_.empty()));
}

// When the next play has a lane: one that came free, or one not yet used.
std::optional<Instant> Driver::next_lane_time() const {
  std::optional<Instant> unused;
  if (lanes_opened_ < lanes_) {
    unused = stage_.gate.start();
    if (phase_.closed_loop()) {
      const auto lane = static_cast<double>(thread_ + lanes_opened_ * stage_.threads);
      *unused += from_seconds(phase_.pacing.ramp_s * lane / *phase_.pacing.concurrency);
    }
  }
  if (freed_lanes_.empty()) return unused;
  return unused ? std::min(*unused, freed_lanes_.front()) : freed_lanes_.front();
}

void Driver::start_plays() {
  if (std::exchange(starting_, true)) return;
  // Replies are read between rounds, so that a burst of sends does not make them late.
  constexpr int most_at_once = 32;
  for (int started = 0;; ++started) {
    const auto lane_at = next_lane_time();
    if (!lane_at || (built_.empty() && !build_play())) break;
    const Instant now = net::Loop::now();
    if (stage_.gate.closed(now)) break;
    const Instant due = phase_.closed_loop() ? *lane_at : stage_.gate.start() + built_.front().due;
    const Instant could_go = std::max(due, *lane_at);
    if (could_go > now || started == most_at_once) {
      next_start_.set(std::max(could_go, now));
      break;
    }
    const bool unused_lane = freed_lanes_.empty() || freed_lanes_.front() != *lane_at;
    unused_lane ? void(++lanes_opened_) : freed_lanes_.pop_front();
    // A closed loop has no timetable: without a ramp its lanes are due as fast as they can be opened.
    const bool untimed = unused_lane && phase_.closed_loop() && phase_.pacing.ramp_s == 0;
    untimed ? start_play(now, now) : start_play(due, could_go);
  }
  starting_ = false;
}

void Driver::start_play(Instant due, Instant could_go) {
  Agent& root = *live_.emplace_back(std::move(built_.front().root));
  built_.pop_front();
  built_bytes_ -= root.built_bytes();
  root.slot = live_.size() - 1;
  root.start(due, could_go);
}

void Driver::want_to_send(Agent& agent) {
  if (context_.client.in_flight() < most_in_flight_ && waiting_for_room_.empty()) return agent.send({});
  waiting_for_room_.push_back(&agent);
}

void Driver::on_request_end(records::Request record, Instant free_at) {
  finished_.push_back(std::move(record));
  if (waiting_for_room_.empty()) return;
  Agent* first = waiting_for_room_.front();
  waiting_for_room_.pop_front();
  first->send(free_at);
}

void Driver::on_play_end(Agent& root, Instant at) {
  live_.back()->slot = root.slot;
  std::swap(live_[root.slot], live_.back());
  ended_.push_back(std::move(live_.back()));
  live_.pop_back();
  stage_.plays_done.fetch_add(1, std::memory_order_relaxed);
  if (lanes_ == unlimited) return;
  freed_lanes_.insert(std::ranges::upper_bound(freed_lanes_, at), at);
  start_plays();
}

}  // namespace wattmark::load
