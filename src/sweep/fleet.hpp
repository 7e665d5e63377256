#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "launch/launcher.hpp"

namespace wattmark::sweep {

// The servers of one phase. Destroying it stops them. With no roles it stands for a server that is not ours.
class Fleet {
 public:
  struct Loss {
    std::string what;  // "the server exited with code 3", or "worker decode-0 …", or "the router …".
    std::string log_path;
  };

  Fleet() = default;
  Fleet(launch::Launcher& launcher, std::span<const matrix::Role> roles, const std::string& log_folder)
      : launcher_(&launcher), placed_(launcher.place(roles, log_folder)) {}

  // The last takes the requests.
  std::span<const launch::Placed> all() const { return placed_; }
  // Those behind the router, if there is one.
  std::span<const launch::Placed> workers() const {
    return all().first(placed_.empty() ? 0 : placed_.size() - 1);
  }

  // Starts those that have not been, up to this many. No other thread may be running.
  void start(std::size_t count);
  // The first to have ended, if one does within `wait`. Any thread may ask.
  std::optional<Loss> loss(Duration wait) const;
  // Returns when no process is left. Throws Failure if one cannot be ended, after ending the others.
  void stop();

 private:
  launch::Launcher* launcher_ = nullptr;
  std::vector<launch::Placed> placed_;
  std::vector<std::unique_ptr<launch::Server>> started_;
};

// "the server", "worker decode-0" or "the router".
std::string title_of(const matrix::Role& role);

}  // namespace wattmark::sweep
