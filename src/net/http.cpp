#include "net/http.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wattmark::net {

std::optional<std::string_view> find_header(const Headers& headers, std::string_view name) {
  for (const auto& header : headers) {
    if (equal_ignoring_case(header.name, name)) return header.value;
  }
  return std::nullopt;
}

std::string_view reason_phrase(int status) {
  using Phrase = std::pair<int, std::string_view>;
  static constexpr std::array<Phrase, 18> phrases{{{200, "OK"},
                                                   {202, "Accepted"},
                                                   {400, "Bad Request"},
                                                   {401, "Unauthorized"},
                                                   {403, "Forbidden"},
                                                   {404, "Not Found"},
                                                   {405, "Method Not Allowed"},
                                                   {408, "Request Timeout"},
                                                   {409, "Conflict"},
                                                   {413, "Payload Too Large"},
                                                   {422, "Unprocessable Entity"},
                                                   {429, "Too Many Requests"},
                                                   {431, "Request Header Fields Too Large"},
                                                   {500, "Internal Server Error"},
                                                   {501, "Not Implemented"},
                                                   {502, "Bad Gateway"},
                                                   {503, "Service Unavailable"},
                                                   {504, "Gateway Timeout"}}};
  const auto* found = std::ranges::find(phrases, status, &Phrase::first);
  return found == phrases.end() ? "" : found->second;
}

void check_header(const Header& header) {
  const auto in_token = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("!#$%&'*+-.^_`|~").find(static_cast<char>(c)) != std::string_view::npos;
  };
  // Nothing of a bad header is quoted but a well-formed name: the rest may be a key.
  if (header.name.empty() || !std::ranges::all_of(header.name, in_token)) {
    throw InputError("a header's name is empty or holds a space or a separator", "write it as 'Name: value'");
  }
  if (std::ranges::any_of(header.value,
                          [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; })) {
    throw InputError("the value of header " + header.name + " holds a line break or a control character",
                     "remove it");
  }
}

Header parse_header(std::string_view text) {
  const auto colon = text.find(':');
  if (colon == std::string_view::npos) throw InputError("a header has no colon", "write it as 'Name: value'");
  Header header{std::string(trimmed(text.substr(0, colon))), std::string(trimmed(text.substr(colon + 1)))};
  check_header(header);
  return header;
}

}  // namespace wattmark::net
