#pragma once

#include <string>

namespace wattmark {

// "20260301T120000Z" from "2026-03-01T12:00:00Z", for ids and the names of folders.
inline std::string compact_time(std::string iso) {
  std::erase_if(iso, [](char c) { return c == '-' || c == ':'; });
  return iso;
}

}  // namespace wattmark
