#include "sweep/fleet.hpp"

#include <exception>
#include <thread>

#include "base/error.hpp"

namespace wattmark::sweep {

void Fleet::start(std::size_t count) {
  while (started_.size() < count) started_.push_back(launcher_->start(placed_[started_.size()]));
}

std::optional<Fleet::Loss> Fleet::loss(Duration wait) const {
  const Instant deadline = steady_clock().now() + wait;
  while (true) {
    for (std::size_t i = 0; i < started_.size(); ++i) {
      if (const auto ending = started_[i]->ending({}))
        return Loss{title_of(*placed_[i].role) + " " + *ending, placed_[i].log_path};
    }
    if (started_.empty() || steady_clock().now() >= deadline) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void Fleet::stop() {
  for (const auto& server : started_) server->ask_to_stop();
  std::exception_ptr first_failure;
  for (const auto& server : started_) {
    try {
      server->stop();
    } catch (const Failure&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

std::string title_of(const matrix::Role& role) {
  const bool alone = role.kind == matrix::RoleKind::server || role.kind == matrix::RoleKind::router;
  return (alone ? "the " : "worker ") + role.id;
}

}  // namespace wattmark::sweep
