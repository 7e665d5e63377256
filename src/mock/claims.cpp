#include "mock/claims.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "mock/replies.hpp"
#include "net/connection.hpp"
#include "net/http_parser.hpp"

namespace wattmark::mock {

struct Claims::Source {
  explicit Source(net::Url url)
      : route(std::move(url)), head(route.request_head("POST", claim_path, {}) + "Content-Length: ") {}

  net::Route route;
  std::string head;
  std::vector<std::unique_ptr<Line>> lines;
  std::vector<Line*> idle;
};

class Claims::Line final : net::Connection::Listener, net::MessageEvents {
 public:
  Line(net::Loop& loop, Source& source) : source_(source), connection_(loop, *this) {}

  void send(const Handoff& handoff, Transfers::Party& party) {
    party_ = &party;
    simulated_ = false;
    body_.clear();
    if (!connection_.is_open()) {
      parser_ = net::HttpParser::for_responses(*this);
      connection_.connect(source_.route);
    }
    thread_local std::string wire;
    wire.assign(source_.head).append(std::to_string(handoff.key.size() + 1 + handoff.terms.size()));
    connection_.send(wire.append("\r\n\r\n").append(handoff.key).append("\n").append(handoff.terms));
  }

  // Closing is how the prefill worker learns that the claim is withdrawn.
  Transfers::Party& release(bool close) {
    if (close) connection_.close();
    source_.idle.push_back(this);
    return *std::exchange(party_, nullptr);
  }

 private:
  void on_status(int status) override { status_ = status; }
  void on_header(std::string_view name, std::string_view /*value*/) override {
    simulated_ = simulated_ || name == claim_header;
  }
  void on_body(std::string_view piece) override {
    constexpr std::size_t longest = 1024;
    body_ += piece.substr(0, longest - body_.size());
  }

  void on_bytes(std::string_view bytes, Instant arrived) override {
    if (party_ == nullptr) return connection_.close();
    const auto state = parser_->feed(bytes);
    if (state == net::HttpParser::State::reading) return;
    if (state == net::HttpParser::State::malformed || !simulated_)
      return fail("that is not the bootstrap port of a simulated prefill worker");
    parser_->next();
    Outcome outcome{status_};
    if (status_ != 200) {
      outcome.problem = printable(body_, body_.size());
    } else if (const auto cached = parse_integer(body_)) {
      outcome.cached_tokens = *cached;
    }
    release(false).on_outcome(outcome, arrived);
  }

  void on_disconnect(const net::Disconnect& why) override {
    if (party_ != nullptr) fail(why.message);
  }

  void fail(std::string_view why) {
    const Outcome outcome{
        502, fmt::format("no transfer from prefill at {}: {}", source_.route.url().authority(), why)};
    release(true).on_outcome(outcome, net::Loop::now());
  }

  Source& source_;
  net::Connection connection_;
  std::unique_ptr<net::HttpParser> parser_;
  Transfers::Party* party_ = nullptr;
  int status_ = 0;
  bool simulated_ = false;
  std::string body_;
};

Claims::Claims(net::Loop& loop, bool loopback_only) : loop_(loop), loopback_only_(loopback_only) {}

Claims::~Claims() = default;

Claims::Source& Claims::source_of(const Handoff& handoff) {
  std::pair address{handoff.port, handoff.host};
  if (const auto known = sources_.find(address); known != sources_.end()) return *known->second;

  std::string host = handoff.host;
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (loopback_only_ && !net::is_loopback(host)) {
    throw Refusal(
        fmt::format("the hand-off names {}, but a worker that listens on loopback talks only to "
                    "loopback; start it with another --host",
                    host));
  }
  constexpr std::size_t most_kept = 256;
  if (sources_.size() >= most_kept) {
    std::erase_if(sources_,
                  [](const auto& entry) { return entry.second->idle.size() == entry.second->lines.size(); });
  }
  try {
    auto source = std::make_unique<Source>(net::Url{.host = host, .port = handoff.port});
    return *sources_.emplace(std::move(address), std::move(source)).first->second;
  } catch (const Error& error) {
    throw Refusal("no transfer from prefill: " + error.problem(), 502);
  }
}

Claims::Line& Claims::send(const Handoff& handoff, Transfers::Party& party) {
  Source& source = source_of(handoff);
  if (source.idle.empty())
    source.idle.push_back(source.lines.emplace_back(std::make_unique<Line>(loop_, source)).get());
  Line& line = *source.idle.back();
  source.idle.pop_back();
  line.send(handoff, party);
  return line;
}

void Claims::withdraw(Line& line) {
  line.release(true);
}

}  // namespace wattmark::mock
