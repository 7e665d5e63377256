#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/time.hpp"
#include "setup/checks.hpp"

namespace wattmark::setup {

// "limits", "clock" and so on, in the order that they are checked.
std::vector<std::string> area_names();

// Checks one area in this process, and prints a line of JSON for each finding.
void print_findings(const std::string& area, const Needs& needs);

struct AreaFindings {
  std::string area;
  std::vector<Finding> findings;
};

// Runs `argv`, which is to call print_findings. In a process of its own, a check that a driver, a disk or a
// server leaves hanging can be ended after `timeout`, with all that it started. That is then a failed check.
AreaFindings examine(const std::string& area, const std::vector<std::string>& argv, Duration timeout);

std::size_t count_of(Status status, std::span<const AreaFindings> areas);
std::string to_text(const AreaFindings& area);
// One line on all of them.
std::string verdict_text(std::span<const AreaFindings> areas);
json::value to_json(std::span<const AreaFindings> areas);

}  // namespace wattmark::setup
