#pragma once

#include <string>

#include "api/host_guard.hpp"
#include "net/http.hpp"

namespace wattmark::api {

// The page and the JSON behind it. It only reads the store, and reads it anew for each request.
//
//   GET /                 the page
//   GET /api/v1/report    what `report --json` prints; no points while the store does not exist
//   GET /api/v1/about     {version, store}
//
// A refusal or failure is {error: {problem, remedy}}.
class Dashboard {
 public:
  // Throws InputError if there is a file at `store_location` that cannot be read as a store.
  Dashboard(std::string store_location, std::string version, HostGuard guard);

  bool store_exists() const;
  net::HttpResponse answer(const net::HttpRequest& request) const;

 private:
  net::HttpResponse route(const net::HttpRequest& request) const;
  net::HttpResponse report_reply() const;

  std::string store_location_, version_;
  HostGuard guard_;
};

}  // namespace wattmark::api
