#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "mesh/breaker.hpp"
#include "mesh/prefix_tree.hpp"
#include "net/route.hpp"

namespace wattmark::mesh {

// What a worker says about itself.
struct Facts {
  std::vector<std::string> models;  // Empty: it is sent requests for any.
  std::optional<int> dp_size;       // Only with --dp-aware.
  std::optional<int> tp_size;       // Of an ATOM prefill worker.
  std::string bootstrap_address;    // Of a vLLM prefill worker, as are the ids.
  std::map<int, std::string> engine_ids;

  bool operator==(const Facts&) const = default;
};

// What changes while a worker serves. It outlives a change of the worker's facts or key.
struct WorkerState {
  static constexpr std::int64_t unpolled = -1;

  explicit WorkerState(const BreakerRules& rules) : breaker(rules) {}

  std::atomic<int> load{0};  // Requests in flight.
  std::atomic<bool> healthy{true};
  std::atomic<bool> frozen{false};       // Unhealthy because its probes get no answer at all.
  std::atomic<bool> reconnected{false};  // It has needed a new connection, as after a restart.
  std::atomic<std::int64_t> polled_tokens{unpolled};
  Breaker breaker;

  // Guarded by the lock of its role's policy.
  std::uint64_t last_turn = 0;
  std::size_t sessions = 0;
  PrefixTree tree;
};

// One place to send requests: a server, or with --dp-aware one of its ranks. Threads share it, as const.
struct Worker : std::enable_shared_from_this<Worker> {
  Worker(WorkerSpec given, Facts learned, std::optional<int> dp_rank, std::shared_ptr<const net::Route> way,
         std::shared_ptr<WorkerState> kept);

  bool lists(std::string_view model) const;
  bool serves(std::string_view model) const { return model.empty() || facts.models.empty() || lists(model); }
  // Whether it stands for its server, in what is asked once of each.
  bool is_first_rank() const { return !rank || *rank == 0; }
  // Appends the request line and the headers that every request to it has. Its own key beats the client's.
  void append_head(std::string& out, std::string_view method, std::string_view target,
                   std::string_view client_authorization) const;

  WorkerSpec spec;
  Facts facts;
  std::optional<int> rank;
  std::string name;  // The URL, then "@rank".
  std::shared_ptr<const net::Route> route;
  std::shared_ptr<WorkerState> state;
  std::vector<std::uint64_t> ring_points;  // Sorted.

 private:
  std::string before_target_, after_target_;
};

// The workers that have joined, at one moment.
using Roster = std::vector<std::shared_ptr<const Worker>>;

net::Headers key_headers(const WorkerSpec& spec);

// A worker's URL without a closing slash or "/v1". Throws InputError.
net::Url parse_worker_url(std::string_view text);

// One request's share of a worker's load, from its selection on.
class Lease {
 public:
  Lease() = default;
  explicit Lease(const Worker& worker) : worker_(worker.shared_from_this()), counted_(true) {
    ++worker.state->load;
  }
  // For the router's own questions, which are no load and say nothing to the breaker.
  static Lease uncounted(const Worker& worker);

  Lease(Lease&& other) noexcept { *this = std::move(other); }
  Lease& operator=(Lease&& other) noexcept;
  ~Lease() { release(); }

  const Worker& worker() const { return *worker_; }
  bool is_counted() const { return counted_; }
  void release();

 private:
  std::shared_ptr<const Worker> worker_;
  bool counted_ = false;
};

}  // namespace wattmark::mesh
