#include "mock/engine.hpp"

#include <algorithm>

namespace wattmark::mock {

net::Headers reply_headers(std::string content_type) {
  return {{"Content-Type", std::move(content_type)}, {"X-Wattmark-Simulated", "1"}};
}

Generation::Generation(Engine& engine, net::Loop& loop, net::Reply& reply)
    : engine_(engine), reply_(reply), timer_(loop, [this] { emit(); }) {}

Generation::~Generation() {
  stop_running();
}

void Generation::start(const Order& order, Instant arrived) {
  if (!engine_.first_request_at) engine_.first_request_at = wall_now();
  running_ = true;
  engine_.peak_running = std::max(engine_.peak_running, ++engine_.running);
  engine_.prompt_tokens += order.prompt_tokens;
  wording_.begin(order, ++engine_.requests, engine_.model_json);
  next_token_ = 0;
  tokens_ = *order.output_tokens;
  streaming_ = order.stream;
  due_ = arrived + from_ms(engine_.options.ttft_ms);
  if (streaming_) {
    static const net::Headers headers = reply_headers("text/event-stream");
    std::string opening;
    wording_.append_opening_event(opening);
    reply_.begin_stream(headers, opening);
  } else {
    due_ += from_seconds(to_seconds(gap()) * (tokens_ - 1));
  }
  due_ == arrived ? emit() : timer_.set(due_);
}

Duration Generation::gap() const {
  const auto others = static_cast<double>(engine_.running - 1);
  return from_ms(engine_.options.itl_ms + engine_.options.itl_ms_per_request * others);
}

void Generation::emit() {
  streaming_ ? emit_tokens() : emit_whole();
}

void Generation::emit_whole() {
  thread_local net::HttpResponse response{.headers = reply_headers("application/json")};
  response.body = wording_.whole_reply();
  engine_.generated_tokens += tokens_;
  stop_running();
  reply_.send(response);
}

void Generation::emit_tokens() {
  constexpr std::size_t most_bytes = std::size_t{64} << 10;
  const Instant now = net::Loop::now();
  if (reply_.backlog_bytes() > most_bytes) return timer_.set(now + std::chrono::milliseconds(1));

  thread_local std::string events;
  events.clear();
  for (; next_token_ < tokens_ && due_ <= now && events.size() < most_bytes; due_ += gap()) {
    wording_.append_token_event(events, next_token_++);
    ++engine_.chunks;
    ++engine_.generated_tokens;
  }
  const bool last = next_token_ == tokens_;
  if (last) {
    wording_.append_closing_events(events);
    stop_running();
  } else {
    timer_.set(due_);
  }
  reply_.send_piece(events, last);
}

void Generation::stop_running() {
  if (std::exchange(running_, false)) --engine_.running;
}

}  // namespace wattmark::mock
