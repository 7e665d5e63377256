#pragma once

#include <map>

#include "mesh/link.hpp"
#include "mesh/meters.hpp"
#include "mesh/placer.hpp"

namespace wattmark::mesh {

// One loop's share of the admission queue. Tokens come back on other threads too, so it looks every
// millisecond for as long as it has someone waiting.
class WaitingRoom {
 public:
  WaitingRoom(net::Loop& loop, Admission& admission)
      : admission_(admission), look_(loop, [this] { admit(); }) {}

  // `turn` is set to go off when the ticket gets its token.
  void wait(Admission::Ticket ticket, net::Timer& turn);
  void stop_waiting(Admission::Ticket ticket) { waiting_.erase(ticket); }
  // Gives back the token, or the place in the queue.
  void leave(Admission::Ticket ticket);

 private:
  void admit();

  Admission& admission_;
  net::Timer look_;
  std::map<Admission::Ticket, net::Timer*> waiting_;
};

// What the connections of one loop share. Only that loop's thread uses it.
struct Lane {
  Lane(net::Loop& its_loop, Commons& shared, Metrics& metrics)
      : loop(its_loop),
        commons(shared),
        config(shared.config),
        placer(shared),
        links(loop, config),
        meters(metrics, config),
        waiting_room(loop, shared.admission) {}

  net::Loop& loop;
  Commons& commons;
  const Config& config;
  Placer placer;
  LinkPool links;
  Meters meters;
  WaitingRoom waiting_room;
  Random random{derive_seed({fresh_seed(), fresh_seed()})};
  Edit edit;  // Kept for its buffers.
};

}  // namespace wattmark::mesh
