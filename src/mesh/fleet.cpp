#include "mesh/fleet.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "mesh/handoff.hpp"

namespace wattmark::mesh {

Fleet::~Fleet() {
  {
    const std::lock_guard lock(mutex_);
    while (!monitors_.empty()) retire(monitors_.end() - 1);
  }
  reap();
}

std::optional<std::string> Fleet::add(Membership membership) {
  const std::lock_guard lock(mutex_);
  const auto same = std::ranges::find(monitors_, membership.spec.url.text(), [](const auto& monitor) {
    return monitor->membership().spec.url.text();
  });
  if (same != monitors_.end()) {
    if ((*same)->membership().stage != Membership::Stage::failed) return std::nullopt;
    retire(same);
  }
  if (monitors_.size() >= max_servers) throw InputError("there are 4096 workers already", "remove some");
  std::string id = membership.id = random_uuid(random_);
  monitors_.push_back(std::make_unique<Monitor>(config_, metrics_, std::move(membership), [this] {
    const std::lock_guard relock(mutex_);
    publish();
  }));
  return id;
}

bool Fleet::remove(std::string_view id) {
  const std::lock_guard lock(mutex_);
  const auto found = find(id);
  if (found == monitors_.end()) return false;
  retire(found);
  publish();
  return true;
}

bool Fleet::amend(const Membership& membership) {
  const std::lock_guard lock(mutex_);
  const auto found = find(membership.id);
  if (found != monitors_.end()) (*found)->amend(membership.spec, membership.notes);
  return found != monitors_.end();
}

std::vector<Membership> Fleet::memberships() const {
  const std::lock_guard lock(mutex_);
  std::vector<Membership> all;
  all.reserve(monitors_.size());
  for (const auto& monitor : monitors_) all.push_back(monitor->membership());
  return all;
}

std::shared_ptr<const Roster> Fleet::roster() const {
  const std::lock_guard lock(mutex_);
  return roster_;
}

void Fleet::reap() {
  Monitors ending;  // They may need the lock to finish.
  const std::lock_guard lock(mutex_);
  ending.swap(retired_);
}

Fleet::Monitors::iterator Fleet::find(std::string_view id) {
  return std::ranges::find_if(monitors_,
                              [id](const auto& monitor) { return monitor->membership().id == id; });
}

void Fleet::retire(Monitors::iterator monitor) {
  (*monitor)->ask_to_stop();
  retired_.push_back(std::move(*monitor));
  monitors_.erase(monitor);
}

void Fleet::publish() {
  auto roster = std::make_shared<Roster>();
  for (const auto& monitor : monitors_)
    std::ranges::copy(monitor->membership().workers, back_inserter(*roster));
  roster_ = std::move(roster);
  ++version_;
}

}  // namespace wattmark::mesh
