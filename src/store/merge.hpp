#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "store/store.hpp"

namespace wattmark::store {

struct MergeCounts {
  std::uint64_t added = 0, updated = 0, unchanged = 0, purged = 0;
};

struct Merged {
  // By "runs", "points", "series", "evaluations", "figures", "reliability", "logs", "sources" and "receipts".
  std::map<std::string, MergeCounts> counts;
  std::uint64_t requests = 0;  // Those that were copied.
};

// Adds, in one transaction, all that `from` holds and `into` lacks; where both hold a figure, that of `into`
// stays. The ledger of `into` is replayed. That of `from` is not taken over: its results come as it left
// them. `tags` are added to each point that is new. A second merge changes nothing.
Merged merge(Store& into, const Store& from, const std::map<std::string, std::string>& tags = {});

}  // namespace wattmark::store
