#include "mock/replies.hpp"

#include <fmt/core.h>

#include "base/json.hpp"

namespace wattmark::mock {

net::Headers reply_headers(std::string content_type) {
  return {{"Content-Type", std::move(content_type)}, {"X-Wattmark-Simulated", "1"}};
}

net::HttpResponse error_reply(int status, std::string_view message) {
  std::string body = R"({"error":{"message":)";
  append_json_string(body, message);
  body += fmt::format(R"(,"type":"{}","code":{}}}}})",
                      status < 500 ? "invalid_request_error" : "server_error", status);
  return {status, reply_headers("application/json"), std::move(body)};
}

}  // namespace wattmark::mock
