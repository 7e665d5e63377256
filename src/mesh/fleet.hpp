#pragma once

#include "base/random.hpp"
#include "mesh/monitor.hpp"

namespace wattmark::mesh {

constexpr std::size_t max_servers = 4096;

// The servers behind the router. Threads share it; each loop routes by its own copy of the roster.
class Fleet {
 public:
  Fleet(const Config& config, Metrics& metrics) : config_(config), metrics_(metrics) {}
  ~Fleet();

  // Returns the new id; empty if the URL is there already. A server that failed to join is replaced.
  // Throws InputError past `max_servers`.
  std::optional<std::string> add(Membership membership);
  // Both return false for an unknown id. Requests in flight go on.
  bool remove(std::string_view id);
  bool amend(const Membership& membership);
  std::vector<Membership> memberships() const;

  // Rises with each new roster.
  std::uint64_t version() const { return version_.load(std::memory_order_acquire); }
  std::shared_ptr<const Roster> roster() const;

  // Waits for the threads of removed servers, so no loop may call it.
  void reap();

 private:
  using Monitors = std::vector<std::unique_ptr<Monitor>>;

  Monitors::iterator find(std::string_view id);
  void retire(Monitors::iterator monitor);
  void publish();

  const Config& config_;
  Metrics& metrics_;
  mutable std::mutex mutex_;
  Random random_{fresh_seed()};
  Monitors monitors_, retired_;
  std::shared_ptr<const Roster> roster_ = std::make_shared<Roster>();
  std::atomic<std::uint64_t> version_{1};
};

}  // namespace wattmark::mesh
