#include "net/http_parser.hpp"

// Beast 1.81 wrongly asserts that an empty chunked body is never cut before its last byte.
#define BOOST_DISABLE_ASSERTS
#include <boost/beast/http/basic_parser.hpp>
#include <optional>

namespace wattmark::net {
namespace {

namespace beast = boost::beast;

// Hands Beast's callbacks on, without storing the message.
template <bool is_request>
class Relay final : public beast::http::basic_parser<is_request> {
 public:
  explicit Relay(MessageEvents& events) : events_(events) {
    this->eager(true);
    this->header_limit(max_head_bytes);
    this->body_limit(std::numeric_limits<std::uint64_t>::max());  // Each reader of a body has its own.
  }

  bool interim() const { return interim_; }

 private:
  using Text = beast::string_view;
  using Code = beast::error_code;

  void on_request_impl(beast::http::verb, Text method, Text target, int version, Code&) override {
    version_ = version;
    events_.on_request_line(method, target);
  }
  void on_response_impl(int status, Text, int version, Code&) override {
    version_ = version;
    interim_ = status / 100 == 1;
    if (!interim_) events_.on_status(status);
  }
  void on_field_impl(beast::http::field, Text name, Text value, Code&) override {
    if (!interim_ && !past_head_) events_.on_header(name, value);
  }
  std::size_t on_body_impl(Text body, Code&) override {
    events_.on_body(body);
    return body.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text body, Code& code) override {
    return on_body_impl(body, code);
  }
  void on_header_impl(Code&) override {
    past_head_ = true;
    if (!interim_) events_.on_head_end(version_);
  }
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  MessageEvents& events_;
  int version_ = 0;
  bool interim_ = false, past_head_ = false;
};

template <bool is_request>
class BeastParser final : public HttpParser {
 public:
  explicit BeastParser(MessageEvents& events) : events_(events), relay_(std::in_place, events) {}

  State feed(std::string_view bytes) override {
    if (kept_.empty()) {
      kept_ = parse(bytes);
    } else if (kept_.size() <= 2) {
      // Beast leaves each chunk's closing CRLF for the next read. One buffer for all streams stays in cache.
      thread_local std::string joined;
      kept_ = parse(joined.assign(kept_).append(bytes));
    } else {
      kept_ += bytes;
      kept_.erase(0, kept_.size() - parse(kept_).size());
    }
    if (state_ == State::reading && kept_.size() > max_head_bytes) fail(beast::http::error::header_limit);
    return state_;
  }

  State finish() override {
    if (state_ != State::reading || !relay_->is_header_done() || !relay_->need_eof()) return state_;
    beast::error_code code;
    relay_->put_eof(code);
    if (!code) state_ = State::done;
    return state_;
  }

  void next() override {
    relay_.emplace(events_);
    state_ = State::reading;
  }

  void drop_kept_bytes() override { kept_.clear(); }
  std::size_t kept_bytes() const override { return kept_.size(); }
  bool keep_alive() const override { return state_ == State::done && relay_->keep_alive(); }
  std::string error() const override { return error_.message(); }

 private:
  // Returns what it could not use yet.
  std::string_view parse(std::string_view bytes) {
    while (state_ == State::reading && !bytes.empty()) {
      beast::error_code code;
      bytes.remove_prefix(relay_->put(boost::asio::const_buffer(bytes.data(), bytes.size()), code));
      if (code) {
        if (code != need_more_) fail(code);
        break;
      }
      if (relay_->is_done()) state_ = State::done;
      if (state_ == State::done && relay_->interim()) next();
    }
    return bytes;
  }

  void fail(const beast::error_code& code) {
    error_ = code;
    state_ = State::malformed;
  }

  static inline const beast::error_code need_more_ = beast::http::error::need_more;
  State state_ = State::reading;
  std::string kept_;
  MessageEvents& events_;
  std::optional<Relay<is_request>> relay_;
  beast::error_code error_;
};

}  // namespace

std::unique_ptr<HttpParser> HttpParser::for_requests(MessageEvents& events) {
  return std::make_unique<BeastParser<true>>(events);
}

std::unique_ptr<HttpParser> HttpParser::for_responses(MessageEvents& events) {
  return std::make_unique<BeastParser<false>>(events);
}

}  // namespace wattmark::net
