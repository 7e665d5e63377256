#pragma once

#include <span>
#include <string>
#include <vector>

#include "sweep/sweep.hpp"

// How a point travels from a node to the submitter: as a store that holds it alone. SQLite works on copies on
// a local disk at both ends, and the shared one only sees whole files.
namespace wattmark::sweep {

// Throws Failure.
store::StoredPoint keep_in_result_file(const std::string& records_folder, const Measure& measure);

// In the order that they were measured.
std::vector<std::string> result_files(const std::string& records_folder);

// Adds the file's point to the store, unless it is among those `stored` before. Throws InputError if the file
// is damaged, and Failure if the point cannot be stored.
store::StoredPoint collect(const std::string& file, store::Store& store,
                           std::span<const store::StoredPoint> stored);

}  // namespace wattmark::sweep
