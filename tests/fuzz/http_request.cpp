// What the router, the simulated engine and the dashboard read from a connection.
#include <fmt/core.h>

#include "net/server_reader.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

constexpr std::size_t most_body_bytes = 200;

std::string take_request(net::HttpRequest& request) {
  std::string head = request.method + " " + request.target;
  for (const net::Header& header : request.headers)
    head += fmt::format(" <{}: {}>", header.name, header.value);
  require(head.find_first_of(std::string_view("\r\n\0", 3)) == std::string::npos,
          "no part of a head can break out of its line when it is passed on");
  require(request.body.size() <= most_body_bytes, "a body keeps to its limit");
  return fmt::format("{} body <{}>\n", head, std::exchange(request.body, {}));
}

// The requests that would be answered.
std::string read_requests(std::string_view bytes, Cuts cuts) {
  net::RequestReader reader(most_body_bytes);
  std::string seen;
  bool open = true;
  for_each_piece(bytes, cuts, [&](std::string_view piece) {
    while (open && !reader.refusal() && reader.feed(std::exchange(piece, {}))) {
      seen += take_request(reader.request());
      open = reader.keep_alive();
      reader.next();
    }
  });
  return seen;
}

void fuzz_http_request(std::string_view input) {
  const std::string uncut = read_requests(input, Cuts::none);
  for (const Cuts cuts : {Cuts::everywhere, Cuts::scattered})
    require_same(read_requests(input, cuts), uncut, "cuts change nothing");
}

const Registered http_request_target("http_request", fuzz_http_request);

}  // namespace
}  // namespace wattmark::fuzz
