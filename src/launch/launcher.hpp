#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "matrix/case.hpp"

namespace wattmark::launch {

// A started server. Destroying it stops it, and so does the end of wattmark, however that comes.
class Server {
 public:
  virtual ~Server() = default;
  virtual std::string url() const = 0;
  // How it ended, such as "exited with code 3", if it does within `wait`. Any thread may ask.
  virtual std::optional<std::string> ending(Duration wait) const = 0;
  // Returns when none of its processes is left. Throws Failure if one cannot be ended.
  virtual void stop() = 0;
};

class Launcher {
 public:
  virtual ~Launcher() = default;
  // What others hold of the machine that a server may need, in words. Nothing is done about it.
  virtual std::vector<std::string> obstacles() = 0;
  // Returns at once, long before the server is ready. Its output goes to `log_path`. Throws Failure.
  virtual std::unique_ptr<Server> start(const matrix::Role& role, const std::string& log_path) = 0;
};

// Starts servers as process groups on this machine, on loopback.
std::unique_ptr<Launcher> local_launcher();

}  // namespace wattmark::launch
