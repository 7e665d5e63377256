#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "setup/subject.hpp"

namespace wattmark::setup {

struct Start {
  std::string file;
  Subject subject;
  std::vector<std::string> notes;  // What to see to before the first run.
};

// Writes a first matrix that has passed the checks of `wattmark matrix`. A file that is there is an
// InputError unless `replace`.
Start write_first_matrix(const Wishes& wishes, const std::string& file, bool replace);

std::string to_text(const Start& start);
json::value to_json(const Start& start);

}  // namespace wattmark::setup
