#include "net/error_message.hpp"

#include "base/json.hpp"
#include "base/text.hpp"

namespace wattmark::net {

std::string error_message(std::string_view body) {
  const json::value document = try_parse_json(body).value_or(nullptr);
  for (const json::value* holder : {member(document, "error"), &document}) {
    if (holder == nullptr) continue;
    // Where there are both, "error" tends to be only the status's name.
    for (const char* key : {"message", "error", "detail"}) {
      if (const auto message = string_member(*holder, key); message && !message->empty())
        return std::string(*message);
    }
  }
  return std::string(trimmed(body));
}

}  // namespace wattmark::net
