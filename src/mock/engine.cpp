#include "mock/engine.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/random.hpp"
#include "net/url.hpp"

namespace wattmark::mock {

Rank::Rank(net::Loop& loop, const Capacity& capacity, std::string id)
    : scheduler(capacity),
      timer(loop,
            [this] {
              scheduler.admit(net::Loop::now());
              arm();
            }),
      engine_id(std::move(id)) {}

Engine::Engine(net::Loop& event_loop, Options settings, std::span<const Fixture> canned)
    : loop(event_loop),
      options(std::move(settings)),
      fixtures(canned),
      model_json(compact_json(json::value(options.model))),
      ttft(from_ms(options.capacity.ttft_ms)),
      transfer_timer(loop, [this] { transfers.expire(net::Loop::now()); }),
      transfers(from_ms(options.handoff_timeout_ms), [this](Instant due) { transfer_timer.set(due); }),
      claims(loop, net::is_loopback(options.host)) {
  const std::uint64_t id = fresh_seed();
  for (std::uint32_t rank = 0; rank < options.dp_size; ++rank)
    ranks.emplace_back(loop, options.capacity, fmt::format("{:014x}_dp{}", id, rank));
}

}  // namespace wattmark::mock
