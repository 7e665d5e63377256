#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "store/catalog.hpp"

namespace wattmark::store {

// Records that are read again and again. Parsing a row costs several times more than fetching it, so one
// whose text is as it was keeps its record.
template <class Record>
struct KeptRows {
  std::vector<Record> records;
  std::vector<std::size_t> digests;

  // Call it for each place from 0 up. `columns` must be all that `parse` reads.
  template <class Parse, class... Column>
  void set(std::size_t place, const Parse& parse, const Column&... columns) {
    std::size_t digest = 0;
    ((digest = digest * 0x9E3779B97F4A7C15U + std::hash<Column>()(columns)), ...);
    if (place == records.size()) {
      records.push_back(parse());
      digests.push_back(digest);
    } else if (digests[place] != digest) {
      records[place] = parse();
      digests[place] = digest;
    }
  }

  void end_at(std::size_t count) {
    records.resize(count);
    digests.resize(count);
  }
};

// Bring `kept` to what Store::points() and evaluations() would give now.
void reread(const Store& store, KeptRows<StoredPoint>& kept);
void reread(const Store& store, KeptRows<StoredEvaluation>& kept);

}  // namespace wattmark::store
