#include "mesh/replies.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

namespace wattmark::mesh {

net::HttpResponse json_reply(const json::value& body, int status) {
  return {status, {{"Content-Type", "application/json"}}, compact_json(body)};
}

net::HttpResponse text_reply(std::string text, int status) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, std::move(text)};
}

net::HttpResponse metrics_reply(std::string page) {
  return {200, {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}, std::move(page)};
}

net::HttpResponse error_reply(const Problem& problem) {
  constexpr std::size_t longest_message = 4096;
  const std::string_view phrase = net::reason_phrase(problem.status);
  const json::object error{{"type", phrase.empty() ? "Unknown Status Code" : phrase},
                           {"code", problem.code},
                           {"message", printable(problem.message, longest_message)}};
  net::HttpResponse reply = json_reply(json::object{{"error", error}}, problem.status);
  reply.headers.push_back({"X-Mesh-Error-Code", std::string(problem.code)});
  return reply;
}

}  // namespace wattmark::mesh
