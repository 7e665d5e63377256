#pragma once

#include <string>

#include "report/report.hpp"

// What render() chooses from.
namespace wattmark::report {

std::string terminal_report(const Report& report);
std::string markdown_report(const Report& report);
std::string csv_report(const Report& report);

// A word or two on where the point at `place` stands; may be empty.
std::string note_on(const Report& report, std::size_t place);

}  // namespace wattmark::report
