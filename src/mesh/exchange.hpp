#pragma once

#include "mesh/forwarded.hpp"
#include "mesh/handoff.hpp"
#include "mesh/lane.hpp"
#include "net/server.hpp"

namespace wattmark::mesh {

// Takes one connection's generation requests, one at a time, from admission to the last byte of the reply.
// The client gets nothing, not even a head, until there is something to pass on: so far a retry is still
// possible.
class Exchange final : Link::Owner {
 public:
  Exchange(Lane& lane, net::Reply& reply);
  // The client has left, which closes what is still running.
  ~Exchange() override;

  void start(const net::HttpRequest& request, Endpoint endpoint, Instant arrived);
  void on_drained();

 private:
  enum class Stage : std::uint8_t { idle, queued, backing_off, asking, doubting, relaying };

  void on_timer();
  void dispatch();
  void hand_off(Placement placement, Instant now);
  LinkPool::Handle ask(Lease lease, Instant now);

  void on_progress() override;
  bool follow_prefill();
  bool went_wrong(LinkPool::Handle& link, LinkPool::Handle& other);
  bool begin_reply();
  void relay();
  void cut_reply();

  bool will_retry(int status) const;
  void fail_attempt(const Problem& problem, const Link* culprit);
  void refuse(const Problem& problem, const net::Headers& worker_headers = {});
  void drop_legs();
  void finish(int status, std::string_view code);

  Lane& lane_;
  net::Reply& reply_;
  net::Timer timer_;
  Stage stage_ = Stage::idle;
  Order order_;
  Forwarded forwarded_;
  RouteMeters* meters_ = nullptr;
  Instant arrived_;
  std::optional<Admission::Ticket> ticket_;
  int attempts_ = 0;
  Placer::Failed failed_;

  LinkPool::Handle prefill_, answerer_;
  Lease next_answerer_;  // ATOM's decode worker, until prefill has answered.
  std::unique_ptr<LogprobMerger> merger_;
  StreamMeter stream_;
};

}  // namespace wattmark::mesh
