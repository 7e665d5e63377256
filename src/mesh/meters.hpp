#pragma once

#include <deque>

#include "mesh/metrics.hpp"
#include "mesh/order.hpp"
#include "mesh/replies.hpp"
#include "mesh/stream_meter.hpp"
#include "mesh/worker.hpp"

namespace wattmark::mesh {

// One loop's series for one model and endpoint, looked up once.
class RouteMeters {
 public:
  RouteMeters(Metrics& metrics, const Config& config, std::string model, Endpoint endpoint);

  bool is_for(std::string_view model, Endpoint endpoint) const {
    return endpoint == endpoint_ && model == model_;
  }
  void count_request(bool streams);
  void count_selection(Role role) { selections_[index_of(role)]->add(); }
  void count_retry(Role role, bool exhausted);
  void count_worker_error(Role role, bool timed_out);
  // `code` is empty unless the router made the error itself.
  void count_reply(int status, std::string_view code, Duration took);
  void time_tokens(const StreamMeter& stream, Instant asked_at);

 private:
  Metrics& metrics_;
  std::string model_;
  Endpoint endpoint_;
  std::string route_labels_;
  Counter *http_requests_, *successes_;
  std::array<Counter*, 2> requests_{};
  std::array<Counter*, 3> selections_{};
  Histogram *http_duration_, *duration_, *ttft_;
  std::array<Histogram*, 2> tpot_{};
};

class Meters {
 public:
  Meters(Metrics& metrics, const Config& config);

  // A model that no worker lists is "unknown", so that clients cannot make series without end.
  RouteMeters& route(std::string_view model, Endpoint endpoint, const Roster& roster);
  // For the router's own routes. `path` must come from a fixed set.
  void count_other(std::string_view method, std::string_view path, const net::HttpResponse& reply,
                   Duration took);
  // For a request that is too large or badly framed, and so reaches no route.
  void count_refusal(int status, std::string_view code);
  void count_admission(bool allowed) { (allowed ? allowed_ : rejected_).add(); }
  Counter& connections() { return connections_; }

 private:
  RouteMeters* find(std::string_view model, Endpoint endpoint);

  Metrics& metrics_;
  const Config& config_;
  Counter &allowed_, &rejected_, &connections_;
  std::deque<RouteMeters> routes_;
};

}  // namespace wattmark::mesh
