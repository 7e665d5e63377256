#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"

// Files that one host writes and another waits for. They need no lock, so NFS will do.
namespace wattmark::launch {

// It appears whole, and only its owner may read it. Throws Failure.
void publish(const std::string& path, const json::value& document);

// Empty until it has appeared.
std::optional<json::value> published(const std::string& path);

}  // namespace wattmark::launch
