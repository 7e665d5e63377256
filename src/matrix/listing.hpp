#pragma once

#include <span>
#include <string>

#include "matrix/case.hpp"

// Cases as they are printed and stored: secrets hidden, and with the ports that they have on a cluster.
namespace wattmark::matrix {

// One for each role.
std::vector<Invocation> shown_on_cluster(const Case& resolved, const std::vector<Role>& roles);

json::object to_json(const Case& resolved);
std::string listing(std::span<const Case> cases, bool as_json);

}  // namespace wattmark::matrix
