#pragma once

#include <string>

#include "store/sqlite.hpp"

// From what the user gave to --db to a checked connection. Both throw InputError.
namespace wattmark::store {

Connection open_for_reading(const std::string& location);
Connection open_for_writing(const std::string& location);

}  // namespace wattmark::store
