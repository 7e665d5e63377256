#include "mesh/link.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "mesh/log.hpp"

namespace wattmark::mesh {
namespace {

using namespace std::chrono_literals;

constexpr Duration watch_interval = 250ms, connect_timeout = 10s, idle_lifetime = 30s, tidying_interval = 5s;

bool same_header(std::string_view a, std::string_view b) {
  return a.size() == b.size() && equal_ignoring_case(a, b);
}

bool is_hop_by_hop(std::string_view name) {
  constexpr std::array<std::string_view, 7> names{
      "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "TE", "Trailer",
      "Upgrade"};
  return std::ranges::any_of(names, [name](std::string_view other) { return same_header(name, other); });
}

void drop_header_lines(std::string& lines, std::string_view name) {
  for (std::size_t at = 0; at < lines.size();) {
    const std::size_t size = lines.find('\n', at) + 1 - at;
    if (same_header(std::string_view(lines).substr(at, lines.find(':', at) - at), name)) {
      lines.erase(at, size);
    } else {
      at += size;
    }
  }
}

// Small buffers are kept, so that small requests allocate nothing.
void empty_buffer(std::string& buffer) {
  constexpr std::size_t most_kept = 4096;
  buffer.clear();
  if (buffer.capacity() > most_kept) buffer.shrink_to_fit();
}

}  // namespace

Link::Link(net::Loop& loop, const Config& config, std::shared_ptr<const net::Route> route)
    : config_(config),
      route_(std::move(route)),
      connection_(loop, *this),
      watchdog_(loop, [this] { check_time(); }) {}

void Link::start(Lease lease, Owner& owner, Duration timeout, Instant now) {
  lease_ = std::move(lease);
  owner_ = &owner;
  running_ = true;
  leans_ = false;
  heard_at_ = now;
  deadline_ = now + timeout;
  transmit();
  watch(now);
}

void Link::transmit() {
  may_be_stale_ = connection_.is_open();
  if (!may_be_stale_) {
    worker().state->reconnected = true;
    connection_.connect(*route_);
  }
  connection_.send(request_);
  if (!may_be_stale_) empty_buffer(request_);
}

void Link::pause(bool paused) {
  if (connection_.is_paused() && !paused) heard_at_ = net::Loop::now();  // That silence was ours.
  connection_.pause_reading(paused);
}

void Link::stand_alone() {
  if (std::exchange(leans_, false) && is_done() && status_ >= 500) charge();
}

void Link::charge() {
  if (worker().state->breaker.record_failure(net::Loop::now()))
    log(config_, LogLevel::warn, "the circuit breaker of " + worker().name + " is open");
}

void Link::on_header(std::string_view name, std::string_view value) {
  if (same_header(name, "Content-Length")) {
    length_ = parse_integer(value);
  } else if (same_header(name, "Transfer-Encoding")) {
    is_encoded_ = is_encoded_ || !same_header(value, "chunked");
  } else if (same_header(name, "Connection")) {
    if (same_header(value, "keep-alive") || same_header(value, "close")) return;
    for (const std::string_view named : split(value, ',')) hop_headers_.emplace_back(trimmed(named));
  } else if (!is_hop_by_hop(name)) {
    if (same_header(name, "Content-Type")) is_event_stream_ = value.starts_with("text/event-stream");
    if (header_lines_.size() <= net::max_head_bytes) {
      header_lines_.append(name).append(": ").append(value).append("\r\n");
    }
  }
}

void Link::on_head_end(int /*version*/) {
  has_head_ = true;
  for (const std::string& name : std::exchange(hop_headers_, {})) drop_header_lines(header_lines_, name);
}

net::Headers Link::headers() const {
  net::Headers all;
  for (const std::string_view line : split(header_lines_, '\n')) {
    if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      all.push_back({std::string(line.substr(0, colon)), std::string(trimmed(line.substr(colon + 1)))});
    }
  }
  return all;
}

void Link::on_bytes(std::string_view bytes, Instant arrived) {
  if (!running_) return connection_.close();
  if (std::exchange(may_be_stale_, false)) empty_buffer(request_);
  heard_at_ = arrived;
  const auto state = parser_->feed(bytes);
  if (state == net::HttpParser::State::malformed) {
    return end(Fault{.message = "its reply is not HTTP: " + parser_->error()});
  }
  if (is_encoded_) return end(Fault{.message = "its reply has a Transfer-Encoding other than chunked"});
  if (header_lines_.size() > net::max_head_bytes) return end(Fault{.message = "its headers are over 64 KiB"});
  if (body_.size() > std::max(config_.max_payload_bytes, std::size_t{64} << 20)) {
    return end(Fault{.message = "its reply is over --max-payload-size"});
  }
  if (state == net::HttpParser::State::done) return end(std::nullopt);
  if (has_head_) owner_->on_progress();
}

void Link::on_disconnect(const net::Disconnect& why) {
  if (!running_) return;
  // A server may close an idle connection just as it is used again; llama-server does after every stream.
  if (may_be_stale_) return transmit();
  if (why.kind == net::Disconnect::Kind::closed && parser_->finish() == net::HttpParser::State::done) {
    return end(std::nullopt);
  }
  end(Fault{.message = why.message}, why.kind != net::Disconnect::Kind::local_limit);
}

// On a grid, so that one wake-up serves every link.
void Link::watch(Instant now) {
  watchdog_.set(std::min(deadline_, now + watch_interval - now.time_since_epoch() % watch_interval));
}

void Link::check_time() {
  const Instant now = net::Loop::now();
  const auto give_up = [this](std::string why, bool blames_worker = true) {
    end(Fault{.timed_out = true, .message = std::move(why)}, blames_worker);
  };
  if (now >= deadline_) return give_up("its reply did not end in time", !connection_.is_paused() && !leans_);
  if (connection_.is_paused()) return watch(now);
  if (!connection_.is_open() && now - heard_at_ >= connect_timeout) return give_up("it took no connection");
  if (config_.stall_timeout_s && now - heard_at_ >= from_seconds(*config_.stall_timeout_s)) {
    return give_up(fmt::format("it was silent for {:g} s", *config_.stall_timeout_s), !leans_);
  }
  // A busy worker can miss its probes and still stream. One that does neither is frozen.
  if (worker().state->frozen && now - heard_at_ >= from_seconds(worker().spec.health.timeout_s)) {
    return give_up("it is silent, and answers no health check");
  }
  watch(now);
}

void Link::end(std::optional<Fault> fault, bool blames_worker) {
  running_ = false;
  fault_ = std::move(fault);
  watchdog_.cancel();
  if (fault_) connection_.close();
  if (lease_.is_counted()) {
    if (!fault_ && status_ < 400) {
      worker().state->breaker.record_success();
    } else if (fault_ ? blames_worker : status_ >= 500 && !leans_) {
      charge();
    }
  }
  lease_.release();
  owner_->on_progress();
}

bool Link::reset() {
  // An error's owner may let go before the last byte, which must not spare the worker.
  if (running_ && status() >= 500 && lease_.is_counted() && !leans_) charge();
  const bool reusable = is_done() && connection_.is_open() && connection_.unsent() == 0 &&
                        parser_->keep_alive() && parser_->kept_bytes() == 0;
  lease_ = {};
  running_ = false;
  watchdog_.cancel();
  if (!reusable) {
    connection_.close();
    return false;
  }
  connection_.pause_reading(false);
  parser_->next();
  for (std::string* buffer : {&request_, &header_lines_, &body_}) empty_buffer(*buffer);
  length_.reset();
  has_head_ = is_event_stream_ = false;
  return true;
}

LinkPool::LinkPool(net::Loop& loop, const Config& config)
    : loop_(loop),
      config_(config),
      burial_(loop, [this] { buried_.clear(); }),
      tidying_(loop, [this] { close_unused(); }) {
  close_unused();
}

LinkPool::Handle LinkPool::take(const Worker& worker) {
  for (auto& idle = idle_[worker.route.get()]; !idle.empty();) {
    std::unique_ptr<Link> link = std::move(idle.back());
    idle.pop_back();
    if (link->connection_.is_open()) return {link.release(), {this}};
    bury(std::move(link));
  }
  return {std::make_unique<Link>(loop_, config_, worker.route).release(), {this}};
}

void LinkPool::let_finish(Handle link) {
  link->owner_ = this;
  unattended_.push_back(std::move(link));
}

void LinkPool::on_progress() {
  for (const Handle& link : unattended_) link->body().clear();
  std::erase_if(unattended_, [](const Handle& link) { return !link->is_running(); });
}

void LinkPool::give_back(std::unique_ptr<Link> link) {
  if (!link->reset()) return bury(std::move(link));
  auto& idle = idle_[link->route_.get()];
  idle.push_back(std::move(link));
}

void LinkPool::bury(std::unique_ptr<Link> link) {
  buried_.push_back(std::move(link));
  burial_.set(net::Loop::now());
}

void LinkPool::close_unused() {
  const Instant now = net::Loop::now();
  for (auto& [route, idle] : idle_) {
    std::erase_if(idle, [now](const std::unique_ptr<Link>& link) {
      return !link->connection_.is_open() || now - link->heard_at_ > idle_lifetime;
    });
  }
  std::erase_if(idle_, [](const auto& entry) { return entry.second.empty(); });
  tidying_.set(now + tidying_interval);
}

}  // namespace wattmark::mesh
