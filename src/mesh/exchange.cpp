#include "mesh/exchange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "mesh/log.hpp"
#include "net/error_message.hpp"

namespace wattmark::mesh {
namespace {

// How much of a reply may wait in the router before the worker has to.
constexpr std::size_t most_held_bytes = std::size_t{64} << 10;

// Decode's report of a lost prefill worker can overtake the router's own news of it.
constexpr Duration time_to_doubt_decode = std::chrono::milliseconds(20);

bool is_retryable(int status) {
  return status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504);
}

Problem problem_with(const Link& link) {
  // By role.
  using Codes = std::array<std::string_view, 3>;
  constexpr Codes own{"upstream_error", "prefill_error", "decode_error"};
  constexpr Codes lost{"call_upstream_connection_failed", "prefill_server_error", "decode_server_error"};
  constexpr Codes late{"call_upstream_timeout", "prefill_timeout", "decode_timeout"};
  const Role role = link.worker().spec.role;
  const std::string who = fmt::format("The {} worker {}", name_of(role), link.worker().name);
  if (const auto& fault = link.fault()) {
    return {fault->timed_out ? 504 : 502, (fault->timed_out ? late : lost)[index_of(role)],
            who + " failed: " + fault->message};
  }
  return {link.status(), own[index_of(role)],
          fmt::format("{} answered {}: {}", who, link.status(), net::error_message(link.body()))};
}

Duration backoff(const RetryRules& rules, int earlier_retries, Random& random) {
  const double growth = std::min(std::pow(rules.multiplier, earlier_retries), 1e12);
  const double wait_ms = std::min(rules.initial_backoff_ms * growth, rules.max_backoff_ms);
  return from_ms(wait_ms * (1 + rules.jitter * (2 * random.unit() - 1)));
}

}  // namespace

Exchange::Exchange(Lane& lane, net::Reply& reply)
    : lane_(lane), reply_(reply), timer_(lane.loop, [this] { on_timer(); }) {}

Exchange::~Exchange() {
  if (stage_ != Stage::idle) finish(499, "client_closed");
}

void Exchange::start(const net::HttpRequest& request, Endpoint endpoint, Instant arrived) {
  arrived_ = arrived;
  attempts_ = 0;
  failed_.clear();
  forwarded_.read(request, lane_.config);
  const std::string_view fault = order_.read(reply_.take_request_body(), endpoint);
  meters_ = &lane_.meters.route(order_.model(), endpoint, lane_.placer.roster());
  meters_->count_request(order_.streams());
  if (!fault.empty()) return refuse({400, "invalid_json", std::string(fault)});
  if (lane_.config.disaggregated && order_.batch_items() > max_batch_items) {
    return refuse({400, "batch_too_large", "A batch can have at most 65536 items."});
  }

  Admission& admission = lane_.commons.admission;
  if (!admission.is_on()) return dispatch();
  const Instant now = net::Loop::now();
  ticket_ = admission.enter(now);
  if (!ticket_) {
    lane_.meters.count_admission(false);
    return refuse({429, "queue_full", "The router is at --max-concurrent-requests, and its queue is full."});
  }
  stage_ = Stage::queued;
  if (*ticket_ <= admission.admitted_through(now)) return on_timer();
  timer_.set(now + from_seconds(lane_.config.admission.queue_timeout_s));
  lane_.waiting_room.wait(*ticket_, timer_);
}

void Exchange::on_timer() {
  if (stage_ == Stage::doubting) {
    if (answerer_) answerer_->stand_alone();
    return on_progress();
  }
  if (stage_ == Stage::queued) {
    lane_.waiting_room.stop_waiting(*ticket_);
    const bool admitted = *ticket_ <= lane_.commons.admission.admitted_through(net::Loop::now());
    lane_.meters.count_admission(admitted);
    if (!admitted)
      return refuse({408, "queue_timeout", "The request waited longer than --queue-timeout-secs."});
  }
  dispatch();
}

void Exchange::dispatch() {
  stage_ = Stage::asking;
  ++attempts_;
  const Instant now = net::Loop::now();
  auto placed = lane_.placer.place(order_, forwarded_.session, failed_, now);
  if (const auto* problem = std::get_if<Problem>(&placed)) {
    // Only health and breakers change within the time of a few retries.
    return problem->code == "no_available_workers" ? fail_attempt(*problem, nullptr) : refuse(*problem);
  }
  auto& placement = std::get<Placement>(placed);
  meters_->count_selection(placement.answerer.worker().spec.role);
  lane_.edit.clear();
  if (lane_.config.disaggregated) return hand_off(std::move(placement), now);
  name_rank(lane_.edit, placement.answerer.worker());
  answerer_ = ask(std::move(placement.answerer), now);
}

void Exchange::hand_off(Placement placement, Instant now) {
  meters_->count_selection(Role::prefill);
  const Worker& prefill = placement.prefill.worker();
  const Backend backend = lane_.config.backend;
  const std::string transfer_id = backend == Backend::vllm ? "xfer-" + random_uuid(lane_.random) : "";
  if (backend == Backend::sglang) {
    edit_for_sglang(lane_.edit, order_, prefill, lane_.random);
  } else {
    edit_for_prefill(lane_.edit, order_, prefill, transfer_id);
  }
  prefill_ = ask(std::move(placement.prefill), now);
  if (backend == Backend::atom) {
    next_answerer_ = std::move(placement.answerer);
    return;
  }
  if (backend == Backend::vllm) {
    lane_.edit.clear();
    edit_for_vllm_decode(lane_.edit, prefill, placement.answerer.worker(), transfer_id);
  }
  answerer_ = ask(std::move(placement.answerer), now);
  prefill_->lean_on_other();
  answerer_->lean_on_other();
}

LinkPool::Handle Exchange::ask(Lease lease, Instant now) {
  LinkPool::Handle link = lane_.links.take(lease.worker());
  std::string& out = link->request();
  lease.worker().append_head(out, "POST", forwarded_.target, forwarded_.authorization);
  out.append(forwarded_.header_lines).append("Content-Type: application/json\r\n");
  order_.append_payload(out, lane_.edit);
  link->start(std::move(lease), *this, from_seconds(lane_.config.request_timeout_s), now);
  return link;
}

void Exchange::on_progress() {
  if (stage_ == Stage::relaying) {
    // A vLLM prefill can outlast the start of the reply, but no longer fail it.
    if (prefill_) prefill_->body().clear();
    if (prefill_ && !prefill_->is_running()) prefill_.reset();
    return relay();
  }
  if (prefill_ && !follow_prefill()) return;
  if (!answerer_ || went_wrong(answerer_, prefill_) || !begin_reply()) return;
  relay();
}

// False if there is nothing more to do for now.
bool Exchange::follow_prefill() {
  if (went_wrong(prefill_, answerer_)) return false;
  const Backend backend = lane_.config.backend;
  const bool has_logprobs = backend == Backend::sglang && order_.raw("return_logprob") == "true";
  if (backend != Backend::atom && !has_logprobs) prefill_->body().clear();
  if (!prefill_->is_done()) return true;

  if (answerer_) answerer_->stand_alone();
  if (has_logprobs) merger_ = std::make_unique<LogprobMerger>(prefill_->body());
  if (backend == Backend::atom) {
    lane_.edit.clear();
    if (!edit_for_atom_decode(lane_.edit, prefill_->worker(), next_answerer_.worker(), prefill_->body())) {
      fail_attempt(
          {502, "prefill_missing_kv_transfer_params",
           "The reply of the prefill worker " + prefill_->worker().name + " has no kv_transfer_params."},
          prefill_.get());
      return false;
    }
    answerer_ = ask(std::move(next_answerer_), net::Loop::now());
  }
  prefill_.reset();
  return true;
}

bool Exchange::went_wrong(LinkPool::Handle& link, LinkPool::Handle& other) {
  if (!link->fault()) {
    if (link->status() < 400) return false;
    if (link == answerer_ && link->leans() && link->status() >= 500) {
      if (std::exchange(stage_, Stage::doubting) == Stage::asking)
        timer_.set(net::Loop::now() + time_to_doubt_decode);
      return true;
    }
    link->stand_alone();
    const bool is_final = !will_retry(link->status());
    // A lone worker's last word passes unchanged.
    if (is_final && !lane_.config.disaggregated) return false;
    other.reset();
    next_answerer_ = {};
    if (is_final && link->is_running() && link->body().size() < most_held_bytes)
      return true;  // For its message.
  }
  fail_attempt(problem_with(*link), link.get());
  return true;
}

// False while the reply has to wait.
bool Exchange::begin_reply() {
  Link& link = *answerer_;
  if (prefill_ && (link.is_done() || !link.body().empty())) {
    prefill_->stand_alone();
    link.stand_alone();
  }
  // Either failure fails an SGLang request, so its prefill must be through. A vLLM decode that speaks has its
  // cache.
  if (prefill_ && lane_.config.backend == Backend::sglang) {
    link.pause(link.body().size() >= most_held_bytes);
    return false;
  }
  link.pause(false);
  const bool flows = link.is_event_stream() || (order_.streams() && !link.length());
  const bool enough = flows ? !link.body().empty() : !merger_ && link.body().size() >= most_held_bytes;
  if (link.status() == 0 || !(enough || link.is_done())) return false;

  std::optional<std::uint64_t> length = merger_ ? std::nullopt : link.length();
  if (merger_ && !flows) {
    std::string merged;
    std::exchange(merger_, nullptr)->append_reply(merged, link.body());
    link.body().swap(merged);
  }
  if (link.is_done() && !flows) length = link.body().size();
  if (is_retryable(link.status())) {
    meters_->count_worker_error(Role::regular, false);
    if (attempts_ > 1) meters_->count_retry(Role::regular, true);
  }
  order_.clear();
  stage_ = Stage::relaying;
  reply_.begin_relay(link.status(), link.header_lines(), length);
  return true;
}

void Exchange::relay() {
  Link& link = *answerer_;
  if (link.fault()) return cut_reply();
  std::string merged;
  std::size_t used = link.body().size();
  if (merger_) {
    used = merger_->append_lines(merged, link.body());
    if (link.is_done()) merged.append(link.body(), used);
  }
  const std::string_view piece = merger_ ? merged : link.body();
  if (link.is_event_stream()) stream_.feed(piece, link.heard_at());
  if (link.is_done()) {
    const LinkPool::Handle ended = std::move(answerer_);
    if (prefill_) lane_.links.let_finish(std::move(prefill_));
    meters_->time_tokens(stream_, arrived_);
    finish(link.status(), {});
    return reply_.relay(piece, true);
  }
  reply_.relay(piece, false);
  link.body().erase(0, used);
  if (reply_.backlog_bytes() > most_held_bytes) link.pause(true);
}

void Exchange::on_drained() {
  if (stage_ == Stage::relaying) answerer_->pause(false);
}

void Exchange::cut_reply() {
  const Problem problem = problem_with(*answerer_);
  log(lane_.config, LogLevel::warn, "a reply was cut off. " + problem.message);
  meters_->count_worker_error(answerer_->worker().spec.role, answerer_->fault()->timed_out);
  if (answerer_->is_event_stream() && !answerer_->length() && stream_.is_between_events()) {
    reply_.relay("data: " + error_reply(problem).body + "\n\n", false);
  }
  finish(answerer_->status(), problem.code);
  reply_.abort();
}

bool Exchange::will_retry(int status) const {
  const RetryRules& rules = lane_.config.retry;
  return is_retryable(status) && !rules.disabled && attempts_ < rules.max_attempts;
}

void Exchange::fail_attempt(const Problem& problem, const Link* culprit) {
  const bool retries = will_retry(problem.status);
  if (culprit != nullptr && is_retryable(problem.status)) {
    const Role role = culprit->worker().spec.role;
    meters_->count_worker_error(role, culprit->fault() && culprit->fault()->timed_out);
    if (retries || attempts_ > 1) meters_->count_retry(role, !retries);
    failed_.push_back(culprit->worker().state.get());
    // Either of a silent pair may be at fault. Changing both every time would try only half the pairings.
    if (culprit->leans() && culprit->fault()->timed_out && attempts_ % 2 == 1) {
      const Link* other = (culprit == prefill_.get() ? answerer_ : prefill_).get();
      if (other != nullptr) failed_.push_back(other->worker().state.get());
    }
    log(lane_.config, retries ? LogLevel::debug : LogLevel::warn,
        fmt::format("attempt {} ended in {} at {}", attempts_, problem.code, culprit->worker().name));
  }
  if (!retries)
    return refuse(problem, culprit == nullptr || culprit->fault() ? net::Headers() : culprit->headers());
  drop_legs();
  stage_ = Stage::backing_off;
  timer_.set(net::Loop::now() + backoff(lane_.config.retry, attempts_ - 1, lane_.random));
}

void Exchange::refuse(const Problem& problem, const net::Headers& worker_headers) {
  net::HttpResponse reply = error_reply(problem);
  // Such as Retry-After, and the mark of a simulated worker.
  for (const net::Header& header : worker_headers) {
    if (!net::find_header(reply.headers, header.name) && !lowered(header.name).starts_with("content-")) {
      reply.headers.push_back(header);
    }
  }
  finish(problem.status, problem.code);
  reply_.send(reply);
}

void Exchange::drop_legs() {
  prefill_.reset();
  answerer_.reset();
  next_answerer_ = {};
  merger_.reset();
}

void Exchange::finish(int status, std::string_view code) {
  meters_->count_reply(status, code, net::Loop::now() - arrived_);
  if (ticket_) lane_.waiting_room.leave(*std::exchange(ticket_, std::nullopt));
  drop_legs();
  timer_.cancel();
  order_.clear();
  stream_.reset();
  stage_ = Stage::idle;
}

}  // namespace wattmark::mesh
