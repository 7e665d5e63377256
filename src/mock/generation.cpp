#include "mock/generation.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "mock/handoff.hpp"
#include "mock/replies.hpp"
#include "net/url.hpp"

namespace wattmark::mock {
namespace {

constexpr const char* queue_is_full = "the queue is full";

// A worker that listens on every address is found again at the one that this request used.
std::string reachable_host(const std::string& listening, const net::HttpRequest& request) {
  if (listening != "0.0.0.0" && listening != "::") return listening;
  try {
    return net::parse_url(net::find_header(request.headers, "Host").value_or("")).host;
  } catch (const InputError&) {
    throw Refusal("the Host header must name this worker");
  }
}

}  // namespace

Generation::Generation(Engine& engine, net::Reply& reply)
    : engine_(engine),
      reply_(reply),
      timer_(engine.loop, [this] { emit(); }),
      wording_(order_, engine.options.role) {
  engine_.generations.insert(this);
}

Generation::~Generation() {
  engine_.generations.erase(this);
  if (stage_ != Stage::idle) end(engine_.cancelled, "prefill was cancelled", net::Loop::now());
}

void Generation::start(const net::HttpRequest& request, Endpoint endpoint, Instant arrived) {
  arrived_ = arrived;
  try {
    accept(request, endpoint);
  } catch (const Refusal& refusal) {
    ++engine_.refused;
    if (engine_.options.role == Role::prefill && !order_.handoff.key.empty()) {
      engine_.transfers.refuse(order_.handoff.key,
                               fmt::format("prefill refused the request: {}", refusal.what()), arrived);
    }
    return reply_.send(error_reply(refusal.status, refusal.what()));
  }
  if (!engine_.first_request_at) engine_.first_request_at = wall_now();
  engine_.peak_open_requests = std::max(engine_.peak_open_requests, ++engine_.open_requests);
  engine_.prompt_tokens += order_.prompt_tokens;
  ++engine_.requests;
  ++rank_->requests;
  ++rank_->open_requests;
  rank_->open_tokens += tokens_held();
  stage_ = Stage::claiming;
  if (claim_ == nullptr) enqueue(arrived);
}

void Generation::accept(const net::HttpRequest& request, Endpoint endpoint) {
  const Role role = engine_.options.role;
  read_order(request.body, endpoint, engine_.options, order_);
  fixture_ = engine_.fixtures.empty() ? nullptr : &matching_fixture(engine_.fixtures, order_);
  // The client never sees prefill's reply, which must have the protocol's shape.
  const Fixture* canned = role == Role::prefill ? nullptr : fixture_;
  streaming_ = canned != nullptr ? canned->stream : order_.stream;
  status_ = canned != nullptr ? canned->status : 200;
  tokens_ = canned != nullptr ? std::max(static_cast<std::uint32_t>(canned->pieces.size()), 1U)
                              : order_.output_tokens;
  next_token_ = 0;
  began_ = false;
  wording_.begin(engine_.requests + 1, engine_.model_json, canned);

  const std::uint32_t rank = choose_rank(request);
  rank_ = &engine_.ranks[rank];
  if (Fault& fault = engine_.options.fault; fault.kind == Fault::Kind::refuse && fault.strikes()) {
    ++engine_.faults;
    throw Refusal("injected fault: refuse", fault.status);
  }
  if (rank_->scheduler.is_full(arrived_)) throw Refusal(queue_is_full, 503);
  if (role == Role::prefill) offer_transfer(request, rank);
  if (role == Role::decode) claim_ = &engine_.claims.send(order_.handoff, *this);
  draw_fault();
}

std::uint32_t Generation::choose_rank(const net::HttpRequest& request) const {
  const Options& options = engine_.options;
  if (order_.rank) return *order_.rank;
  if (const auto header = net::find_header(request.headers, "X-data-parallel-rank")) {
    const auto rank = parse_integer(*header);
    if (!rank || *rank < 0 || *rank >= options.dp_size)
      throw Refusal(fmt::format("X-data-parallel-rank must be from 0 to {}", options.dp_size - 1));
    return static_cast<std::uint32_t>(*rank);
  }
  // A router that names no rank gives decode the engine id of the first.
  if (options.dp_size == 1 || (options.role == Role::prefill && options.protocol == Protocol::vllm)) return 0;
  return static_cast<std::uint32_t>(engine_.requests % options.dp_size);
}

void Generation::offer_transfer(const net::HttpRequest& request, std::uint32_t rank) {
  const Options& options = engine_.options;
  const std::string host = options.protocol == Protocol::atom ? reachable_host(options.host, request) : "";
  const Origin origin{rank_->engine_id, host, *options.bootstrap_port, rank, engine_.requests + 1};
  wording_.set_transfer_params(complete_handoff(options, origin, order_));
  engine_.transfers.open(order_.handoff.key, order_.handoff.terms);
  owns_transfer_ = true;
}

void Generation::draw_fault() {
  Fault& fault = engine_.options.fault;
  halt_at_ = never;
  if (fault.kind == Fault::Kind::refuse || !fault.strikes()) return;
  ++engine_.faults;
  dies_ = fault.kind == Fault::Kind::die;
  halt_at_ = std::min(fault.tokens_before(), tokens_ - 1);  // A short reply does not escape.
}

void Generation::follow_fault(Instant now) {
  if (stage_ == Stage::idle || stage_ == Stage::holding) return;
  draw_fault();
  if (stage_ != Stage::running) return;
  // After a stall, the tokens that are left keep their pace.
  due_ = std::max(due_, now);
  timer_.set(due_);
}

void Generation::enqueue(Instant ready) {
  stage_ = Stage::queued;
  ready_ = ready;
  if (streaming_ && halt_at_ > 0 && !owns_transfer_) write({}, false);
  const bool prefilled = engine_.options.role == Role::decode;
  rank_->scheduler.submit(*this, prefilled ? std::span<const Prompt>() : order_.prompts, ready);
  rank_->arm();
}

void Generation::on_admitted(const Admission& admission) {
  stage_ = Stage::running;
  const Duration ttft = fixture_ != nullptr ? fixture_->ttft : engine_.ttft;
  if (engine_.options.role == Role::decode) {
    due_ = std::max(admission.at, arrived_ + ttft);
  } else {
    due_ = admission.prefilled_at + ttft;
    if (engine_.has_cache()) cached_tokens_ = admission.cached_tokens;
    wording_.set_cached_tokens(cached_tokens_);
  }
  engine_.queue_times.add(admission.at - ready_);
  engine_.first_token_times.add(due_ - arrived_);
  if (!streaming_ && engine_.options.capacity.itl_ms_per_request == 0) {
    // Nobody sees the tokens come and nothing changes their pace, so one timer does for all.
    next_token_ = std::min(tokens_ - 1, halt_at_);
    due_ += gap() * next_token_;
    engine_.token_gaps.add(gap(), next_token_);
  }
  due_ == admission.at ? emit() : timer_.set(due_);
}

void Generation::on_outcome(const Outcome& outcome, Instant now) {
  claim_ = nullptr;
  owns_transfer_ = false;
  if (outcome.status != 200) {
    end(engine_.failed, {}, now);
    reply_.send(error_reply(outcome.status, outcome.problem));
  } else if (stage_ == Stage::holding) {
    thread_local std::string events;
    events.clear();
    if (streaming_) {
      wording_.append_token_events(events, 0);
      count_streamed(1);
    }
    finish(events, now);
  } else if (rank_->scheduler.is_full(now)) {
    end(engine_.failed, {}, now);
    reply_.send(error_reply(503, queue_is_full));
  } else {
    wording_.set_cached_tokens(outcome.cached_tokens);
    enqueue(std::max(now, arrived_));
  }
}

Duration Generation::gap() const {
  return fixture_ != nullptr ? fixture_->chunk_interval : rank_->scheduler.step();
}

void Generation::emit() {
  constexpr std::size_t most_bytes = std::size_t{64} << 10;
  const Instant now = std::max(net::Loop::now(), due_);
  if (streaming_ && reply_.backlog_bytes() > most_bytes)
    return timer_.set(now + std::chrono::milliseconds(1));
  if (next_token_ >= halt_at_) {
    if (!dies_) return;
    end(engine_.failed, "prefill died", now);
    return reply_.abort();
  }
  if (owns_transfer_) return hand_over(now);

  thread_local std::string events;
  events.clear();
  const Duration step = gap();
  const std::uint32_t first = next_token_, limit = std::min(tokens_, halt_at_);
  for (; next_token_ < limit && due_ <= now && events.size() < most_bytes; ++next_token_) {
    if (streaming_) wording_.append_token_events(events, next_token_);
    if (next_token_ + 1 < tokens_) due_ += step;
  }
  const bool last = next_token_ == tokens_;
  engine_.token_gaps.add(step, next_token_ - first - (last ? 1 : 0));
  if (streaming_) count_streamed(next_token_ - first);
  if (last) return finish(events, now);
  timer_.set(due_);
  if (streaming_) write(events, false);
}

void Generation::count_streamed(std::uint64_t steps) {
  engine_.chunks += steps * order_.choices();
  engine_.generated_tokens += steps * order_.choices();
}

void Generation::hand_over(Instant now) {
  stage_ = Stage::holding;
  rank_->scheduler.leave(*this, now);
  rank_->arm();
  const bool waits = engine_.options.protocol == Protocol::sglang;
  engine_.transfers.finish(order_.handoff.key, cached_tokens_, waits ? this : nullptr, now);
  if (!waits) on_outcome({}, now);
}

void Generation::write(std::string_view events, bool last) {
  if (!std::exchange(began_, true)) {
    static const net::Headers headers = reply_headers("text/event-stream");
    std::string opening;
    wording_.append_opening_events(opening);
    reply_.begin_stream(headers, opening);
  }
  if (!events.empty()) reply_.send_piece(events, last);
}

void Generation::finish(std::string& events, Instant now) {
  engine_.request_times.add(now - arrived_);
  end(engine_.completed, {}, now);
  if (streaming_) {
    wording_.append_closing_events(events);
    return write(events, true);
  }
  thread_local net::HttpResponse response{.headers = reply_headers("application/json")};
  response.status = status_;
  response.body.clear();
  wording_.append_whole_reply(response.body);
  engine_.generated_tokens += std::uint64_t{tokens_} * order_.choices();
  reply_.send(response);
}

// `for_decode` is what a decode worker is told, if it is still owed this request's transfer.
void Generation::end(std::uint64_t& counter, std::string_view for_decode, Instant now) {
  stage_ = Stage::idle;
  timer_.cancel();
  ++counter;
  --engine_.open_requests;
  --rank_->open_requests;
  rank_->open_tokens -= tokens_held();
  rank_->scheduler.leave(*this, now);
  rank_->arm();
  if (claim_ != nullptr) Claims::withdraw(*std::exchange(claim_, nullptr));
  if (std::exchange(owns_transfer_, false))
    engine_.transfers.fail(order_.handoff.key, std::string(for_decode), now);
}

}  // namespace wattmark::mock
