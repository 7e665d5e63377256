#include "mesh/forwarded.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace wattmark::mesh {

void Forwarded::read(const net::HttpRequest& request, const Config& config) {
  constexpr std::array<std::string_view, 5> passed{"x-request-id", "x-correlation-id", "x-session-id",
                                                   "traceparent", "tracestate"};
  constexpr std::string_view passed_prefix = "x-request-id-";
  target = request.target;
  authorization.clear();
  header_lines.clear();
  session.reset();
  for (const net::Header& header : request.headers) {
    const std::string_view name = header.name;
    const auto is = [name](std::string_view other) {
      return name.size() == other.size() && equal_ignoring_case(name, other);
    };
    if (is("authorization")) {
      authorization = header.value;
    } else if (std::ranges::any_of(passed, is) || std::ranges::any_of(config.more_forwarded_headers, is) ||
               equal_ignoring_case(name.substr(0, passed_prefix.size()), passed_prefix)) {
      header_lines.append(name).append(": ").append(header.value).append("\r\n");
      if (is("x-session-id") && !header.value.empty()) session = std::hash<std::string>()(header.value);
    }
  }
}

}  // namespace wattmark::mesh
