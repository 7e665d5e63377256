#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "store/store.hpp"
#include "telemetry/collectors/sensors.hpp"

// What `doctor` looks at. No check writes anything, and none contacts a server that the user has not named.
namespace wattmark::setup {

// What the user means to do.
struct Needs {
  std::uint32_t concurrency = 1024;
  collectors::Settings sensors;
  bool on_slurm = false;
  std::string db = store::default_location;
  double min_free_gib = 1;
  std::string url, ca_file;
};

enum class Status {
  ok,
  skipped,  // It was not asked for, or cannot be seen from here.
  warning,  // A run works, but some figures will be missing or less exact.
  failed,   // A run would not work.
};

struct Finding {
  std::string check;
  Status status = Status::ok;
  std::string detail, remedy;
};

// Findings are given as they are made, so that those before a call that hangs are kept.
using Tell = std::function<void(const Finding&)>;

// Each may throw Error, which is a failed check.
void check_limits(const Needs& needs, const Tell& tell);
void check_clock(const Needs& needs, const Tell& tell);
void check_sensors(const Needs& needs, const Tell& tell);
void check_scheduler(const Needs& needs, const Tell& tell);
void check_store(const Needs& needs, const Tell& tell);
void check_server(const Needs& needs, const Tell& tell);

}  // namespace wattmark::setup
