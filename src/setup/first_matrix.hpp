#pragma once

#include <string>

#include "setup/subject.hpp"

namespace wattmark::setup {

// Stands for a URL that holds a password or a key.
constexpr const char* url_variable = "SERVER_URL";

// A matrix of one case, with comments. Throws InputError for a name that a matrix cannot hold as it is.
std::string first_matrix(const Subject& subject);

}  // namespace wattmark::setup
