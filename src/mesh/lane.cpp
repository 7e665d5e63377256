#include "mesh/lane.hpp"

namespace wattmark::mesh {

void WaitingRoom::wait(Admission::Ticket ticket, net::Timer& turn) {
  waiting_[ticket] = &turn;
  look_.set({});
}

void WaitingRoom::leave(Admission::Ticket ticket) {
  waiting_.erase(ticket);
  admission_.leave(ticket, net::Loop::now());
  if (!waiting_.empty()) look_.set({});
}

void WaitingRoom::admit() {
  const Instant now = net::Loop::now();
  const Admission::Ticket last = admission_.admitted_through(now);
  for (; !waiting_.empty() && waiting_.begin()->first <= last; waiting_.erase(waiting_.begin())) {
    waiting_.begin()->second->set({});
  }
  if (!waiting_.empty()) look_.set(now + std::chrono::milliseconds(1));
}

}  // namespace wattmark::mesh
