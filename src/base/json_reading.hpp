#pragma once

#include <boost/json/error.hpp>
#include <cstddef>
#include <string_view>

#include "base/json.hpp"

namespace wattmark {

struct JsonReading {
  json::value value;
  json::error_code error;
  std::size_t bytes_taken = 0;  // After an error, those before it.
};

// Boost 1.81's own numbers can be off in their last digit, which a file that is read and written again would
// show. These are the nearest doubles to the text.
JsonReading read_json_exactly(std::string_view text);

}  // namespace wattmark
