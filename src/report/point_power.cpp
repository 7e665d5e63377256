#include "report/point_power.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "records/curve_key.hpp"
#include "report/table.hpp"
#include "telemetry/collectors/point_power.hpp"

namespace wattmark::report {
namespace {

struct PowerPhrase {
  std::optional<double> figure;
  const char *before, *after;
};

// One line, of the figures that are there.
void add_power_line(std::vector<std::string>& lines, std::initializer_list<PowerPhrase> phrases) {
  std::vector<std::string> parts;
  for (const auto& [figure, before, after] : phrases) {
    if (figure) parts.push_back(before + figure_text(figure) + after);
  }
  if (!parts.empty()) lines.push_back(joined(parts, ", "));
}

}  // namespace

bool has_watts(const records::Point& point) {
  return point.summary.power && point.summary.power->avg_power_w;
}

std::string why_no_power(const records::Point& point) {
  const auto& power = point.summary.power;
  if (!power || power->avg_power_w) return {};
  const std::string codes = joined(power->power_invalid_reasons, ", ");
  if (const std::string words = collectors::why_no_power(point.summary); !words.empty())
    return words + (codes.empty() ? "" : " (" + codes + ")");
  if (power->power_valid != false) return "its source gives no mean GPU power";
  return "the power failed validation" + (codes.empty() ? "" : " (" + codes + ")");
}

std::string power_caveat(const records::Point& point) {
  if (!has_watts(point)) return {};
  const records::MeasuredPower& power = *point.summary.power;
  std::vector<std::string> parts;
  if (!power.power_valid) parts.emplace_back("its source gives no verdict on the power");
  if (power.power_metric_schema_version != records::power_schema_version && power.joules_per_output_token &&
      records::is_disaggregated(point.deployment))
    parts.emplace_back("its joules may be those of one role");
  return joined(parts, ", and ");
}

std::string power_verdict(const records::Point& point) {
  if (!point.summary.power) return {};
  if (!has_watts(point)) return "unavailable";
  return point.summary.power->power_valid == true ? "valid" : "unvalidated";
}

std::vector<std::string> power_lines(const records::Point& point) {
  if (!point.summary.power) return {};
  const records::MeasuredPower& power = *point.summary.power;
  std::vector<std::string> lines;
  if (!has_watts(point)) lines.push_back(fmt::format("{} because {}", absent_mark, why_no_power(point)));
  add_power_line(lines, {{power.avg_power_w, "", " W per GPU on average"},
                         {power.p75_power_w, "p75 ", ""},
                         {power.p90_power_w, "p90 ", ""},
                         {power.avg_total_gpu_power_w, "", " W for all GPUs"},
                         {power.peak_total_gpu_power_w, "peak ", ""}});
  add_power_line(lines, {{power.prefill_avg_power_w, "", " W per prefill GPU"},
                         {power.decode_avg_power_w, "", " W per decode GPU"}});
  add_power_line(lines, {{power.avg_total_cpu_power_w, "", " W for all CPU sockets"},
                         {power.avg_total_module_power_w, "", " W for all modules"}});
  if (power.cpu_power_valid == false) lines.emplace_back("the CPU's power failed validation");
  if (has_watts(point)) {
    const std::string caveat = power_caveat(point);
    lines.push_back(power_verdict(point) + (caveat.empty() ? "" : ": " + caveat));
  }
  return lines;
}

std::vector<std::string> energy_lines(const records::Point& point) {
  if (!point.summary.power) return {};
  const records::MeasuredPower& power = *point.summary.power;
  std::vector<std::string> lines;
  add_power_line(lines, {{power.joules_per_output_token, "", " J per output token"},
                         {power.joules_per_input_token, "", " per input token"},
                         {power.joules_per_total_token, "", " per token of either kind"}});
  add_power_line(lines, {{power.prefill_joules_per_input_token, "prefill ", " J per input token"},
                         {power.decode_joules_per_output_token, "decode ", " J per output token"}});
  add_power_line(lines, {{power.joules_per_successful_query, "", " J per request"},
                         {power.total_gpu_energy_j, "", " J in all"}});
  return lines;
}

}  // namespace wattmark::report
