#pragma once

#include <boost/json/fwd.hpp>

#include "net/http.hpp"

namespace wattmark::mesh {

// An error that the router answers with.
struct Problem {
  int status = 500;
  std::string_view code;  // A literal.
  std::string message;
};

net::HttpResponse json_reply(const boost::json::value& body, int status = 200);
net::HttpResponse text_reply(std::string text, int status = 200);
net::HttpResponse metrics_reply(std::string page);
net::HttpResponse error_reply(const Problem& problem);

}  // namespace wattmark::mesh
