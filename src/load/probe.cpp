#include "load/probe.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/random.hpp"
#include "load/causes.hpp"
#include "load/client.hpp"
#include "load/run.hpp"

namespace wattmark::load {

using namespace std::chrono_literals;

namespace {

// More than one, since a first token can be a special one or part of a character, and so carry no text.
constexpr std::uint32_t probe_output_tokens = 4;

records::Request ask_once(const Endpoint& endpoint, std::string_view text, Duration patience,
                          const StopFlag& stop) {
  struct Waiter final : Caller {
    void on_reply(Reply& reply) override { record = std::move(reply.record); }
    std::optional<records::Request> record;
  } waiter;
  net::Loop loop(net::make_epoll_poller());
  const Instant start = net::Loop::now();
  Client client(loop, endpoint, start);
  client.send(endpoint.request(endpoint.prompt_json(text), probe_output_tokens, {.scope = fresh_seed()}), {},
              false, waiter);
  while (!waiter.record && !stop && net::Loop::now() - start < patience) loop.step(20ms);
  client.cancel_all();
  if (waiter.record->outcome == records::Outcome::unfinished)
    waiter.record->error = stop ? "interrupted" : "no reply in time";
  return std::move(*waiter.record);
}

}  // namespace

CalibrationResult calibrate(const Endpoint& endpoint, const workload::Filler& filler,
                            std::uint32_t typical_tokens, std::uint64_t seed, TokenBudget& budget,
                            const StopFlag& stop) {
  // A server that counts bytes takes five tokens for a word, and the probe must fit where the prompts do.
  const std::array<std::uint32_t, 2> words{2, 2 + std::clamp<std::uint32_t>(typical_tokens / 6, 8, 1024)};
  std::array<double, 2> tokens{};
  constexpr int most_tries = 3;
  for (std::size_t probe = 0, tries = 0; probe < words.size(); ++tries) {
    std::string text;
    filler.append(text, derive_seed({seed, tries}), words[probe], true);
    const std::uint64_t most_tokens = text.size() + probe_output_tokens;
    if (!budget.reserve(most_tokens)) return {.problem = "the cap on total tokens leaves no room for probes"};
    const records::Request record = ask_once(endpoint, text, 60s, stop);
    budget.settle(most_tokens, record);
    if (record.outcome != records::Outcome::completed) {
      if (record.http_status >= 500 && tries + 1 < probe + most_tries) continue;
      return {.problem = "a probe failed: " + record.error};
    }
    if (!record.input_tokens) return {.problem = "the server reports no usage"};
    tokens[probe++] = *record.input_tokens;
  }
  const double per_word = (tokens[1] - tokens[0]) / (words[1] - words[0]);
  if (per_word < 0.1) return {.problem = "the server's counts do not grow with the prompt"};
  return {workload::Calibration{per_word, std::max(0.0, tokens[0] - per_word * words[0])}};
}

ProbeResult probe(const Target& target, workload::Endpoint endpoint, Duration timeout, const StopFlag& stop) {
  try {
    const records::Request record =
        ask_once(Endpoint(target, endpoint, stop), "Count to ten: one, two,", timeout, stop);
    return {record.outcome == records::Outcome::completed, record.http_status, record.error};
  } catch (const Failure& failure) {
    return {.error = failure.problem()};
  }
}

}  // namespace wattmark::load
