#pragma once

#include "api/host_guard.hpp"
#include "api/results.hpp"
#include "base/time.hpp"
#include "net/http.hpp"

namespace wattmark::api {

// The page at / and /zh, and the routes behind it. It only reads the store. A refusal or failure is
// {error: {problem, remedy}}.
class Dashboard {
 public:
  // Throws InputError if there is something at the store's location that cannot be read as a store.
  Dashboard(Settings settings, HostGuard guard);

  bool store_exists() const { return results_.store() != nullptr; }
  net::HttpResponse answer(const net::HttpRequest& request);
  // Call it often. Once the store has changed and come to rest, it works out what the first views share, so
  // that no visitor waits for that.
  void keep_ready(Instant now);

 private:
  void prepare();
  net::HttpResponse route(const net::HttpRequest& request);

  Results results_;
  HostGuard guard_;
  Instant next_look_;
  std::string revision_at_last_look_, prepared_revision_;
};

}  // namespace wattmark::api
