#pragma once

#include <cstdio>
#include <string>

#include "base/time.hpp"
#include "mesh/config.hpp"

namespace wattmark::mesh {

// One write per line, so that threads do not interleave.
inline void log(const Config& config, LogLevel level, std::string_view text) {
  if (level < config.log_level) return;
  std::string line = iso_utc(wall_now());
  line.append(" ").append(log_level_names[index_of(level)]).append(": ").append(text).append("\n");
  std::fputs(line.c_str(), stderr);
}

}  // namespace wattmark::mesh
