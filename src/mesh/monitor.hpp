#pragma once

#include <boost/json/object.hpp>
#include <condition_variable>
#include <functional>
#include <thread>

#include "base/interrupt.hpp"
#include "mesh/metrics.hpp"
#include "mesh/worker.hpp"

namespace wattmark::mesh {

// One server as the router knows it.
struct Membership {
  enum class Stage : std::uint8_t { unasked, joining, serving, failed };

  std::string id;
  WorkerSpec spec;
  boost::json::object notes;  // Priority, cost and labels: kept for the user, read by no policy.
  bool from_command_line = false;
  Stage stage = Stage::unasked;
  std::string problem, remedy;  // Of the last probe.
  Roster workers;               // Its ranks, once it serves.
};

// Waits for one server to come up, then keeps checking it. It has a thread of its own, so that neither a slow
// name lookup nor a frozen neighbour holds up anything else.
class Monitor {
 public:
  // `on_change` is called from that thread when the stage or the workers have changed.
  Monitor(const Config& config, Metrics& metrics, Membership membership, std::function<void()> on_change);
  ~Monitor();

  Membership membership() const;
  void amend(const WorkerSpec& spec, const boost::json::object& notes);
  // The destructor waits for the thread; this does not.
  void ask_to_stop();

 private:
  void run();
  bool join();
  void keep_watch();
  void check_health();
  void poll_load();
  void learn();
  void check_for_restart();
  void report(Membership::Stage stage, std::string problem = {}, std::string remedy = {});
  // Returns early if stopped or amended, and says whether it was amended.
  bool sleep_until(Instant due);

  const Config& config_;
  Metrics& metrics_;
  std::function<void()> on_change_;
  mutable std::mutex mutex_;
  std::condition_variable woken_;
  Membership membership_;
  bool amended_ = false;
  StopFlag stop_{false};

  // The thread's own.
  WorkerSpec spec_;
  std::shared_ptr<const net::Route> route_;
  Roster workers_;
  int failures_ = 0, timeouts_ = 0, successes_ = 0;
  bool healthy_ = true, stale_ = false, may_have_restarted_ = false;

  std::thread thread_;
};

}  // namespace wattmark::mesh
