#pragma once

#include <string>

#include "records/measured_power.hpp"
#include "telemetry/digest.hpp"

// What `telemetry digest` prints for a terminal.
namespace wattmark::report {

std::string digest_text(const telemetry::Digest& digest);
std::string window_power_text(const std::string& title, const records::MeasuredPower& power);

}  // namespace wattmark::report
