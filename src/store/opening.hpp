#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "store/sql.hpp"

// From what the user gave to --db to a checked connection. Each throws InputError, or Failure if a server is
// down.
namespace wattmark::store {

std::unique_ptr<Database> open_for_reading(const std::string& location);
std::unique_ptr<Database> open_for_writing(const std::string& location);
// For writing, but with the schema left as it is.
std::unique_ptr<Database> open_unmigrated(const std::string& location);

// Whether a file that starts with these bytes (100 are enough) is a store.
bool has_store_header(std::string_view first_bytes);

}  // namespace wattmark::store
