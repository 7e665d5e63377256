#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "net/http.hpp"

namespace wattmark::mock {

// Why a request is not served, in words for its sender.
struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& message, int http_status = 400)
      : std::runtime_error(message), status(http_status) {}
  int status;
};

// With the header that tells wattmark that figures measured against this server are simulated.
net::Headers reply_headers(std::string content_type);

net::HttpResponse error_reply(int status, std::string_view message);

}  // namespace wattmark::mock
