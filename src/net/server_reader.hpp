#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "net/http.hpp"
#include "net/http_parser.hpp"

namespace wattmark::net {

// Reads a connection's requests, and refuses any whose length two readers could judge differently.
class RequestReader final : MessageEvents {
 public:
  struct Refusal {
    int status = 400;
    std::string_view problem;
  };

  explicit RequestReader(std::size_t max_body_bytes) : max_body_bytes_(max_body_bytes) {}

  // True once a request is whole. Bytes past its end are kept for the next.
  bool feed(std::string_view bytes);
  void next();

  HttpRequest& request() { return request_; }
  const std::optional<Refusal>& refusal() const { return refusal_; }
  // True once for a client that waits for "100 Continue".
  bool take_expectation() { return seen_.head_end && std::exchange(seen_.expectation, false); }
  bool has_begun() const { return seen_.head_bytes > 0 || kept_bytes() > 0; }
  bool takes_chunks() const { return seen_.version > 10; }
  bool keep_alive() const { return takes_chunks() && !refusal_ && parser_->keep_alive(); }
  std::size_t kept_bytes() const { return parser_->kept_bytes(); }

 private:
  struct Seen {
    std::size_t head_bytes = 0;
    std::optional<std::size_t> length;
    int version = 11;
    bool chunked = false, host = false, expectation = false, head_end = false;
  };

  void on_request_line(std::string_view method, std::string_view target) override;
  void on_header(std::string_view name, std::string_view value) override;
  void on_head_end(int version) override;
  void on_body(std::string_view piece) override;
  void refuse(const Refusal& refusal);

  std::size_t max_body_bytes_;
  std::unique_ptr<HttpParser> parser_ = HttpParser::for_requests(*this);
  HttpRequest request_;
  Seen seen_;
  std::optional<Refusal> refusal_;
};

}  // namespace wattmark::net
