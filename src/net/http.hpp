#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wattmark::net {

struct Header {
  std::string name, value;
};
using Headers = std::vector<Header>;

std::optional<std::string_view> find_header(const Headers& headers, std::string_view name);

// Throws InputError if it could break out of its line.
void check_header(const Header& header);

// From "Name: value". Throws InputError.
Header parse_header(std::string_view text);

// "Not Found" for 404; empty for a rare status.
std::string_view reason_phrase(int status);

struct HttpRequest {
  std::string method = "GET";
  std::string target;  // Path and query.
  Headers headers;
  std::string body;

  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
};

struct HttpResponse {
  int status = 200;
  Headers headers;
  std::string body;
};

}  // namespace wattmark::net
