#include "report/digest_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "report/table.hpp"
#include "telemetry/benchmark_power.hpp"
#include "telemetry/energy_counter.hpp"
#include "telemetry/log_notes.hpp"
#include "telemetry/role_energy.hpp"

namespace wattmark::report {
namespace {

std::string device_table(const telemetry::Digest& digest) {
  Table table;
  const bool only_gpus =
      std::ranges::all_of(digest.devices, [](const auto& device) { return device.kind == "gpu"; });
  table.columns = {{only_gpus ? "GPU" : "Sensor", "", Table::Align::left},
                   {"Samples"},
                   {"Mean", "W"},
                   {"Min", "W"},
                   {"Median", "W"},
                   {"p95", "W"},
                   {"Max", "W"},
                   {"Energy", "J"},
                   {"Largest gap", "s"}};
  auto& rows = table.sections.emplace_back().rows;
  for (const telemetry::DeviceDigest& device : digest.devices) {
    const auto power = device.readings.find(records::reading::power_w);
    std::vector<std::string> row = {device.role.empty() ? device.id : device.id + " (" + device.role + ")",
                                    std::to_string(device.samples)};
    using Reading = telemetry::ReadingDigest;
    for (const auto figure :
         {&Reading::mean, &Reading::min, &Reading::median, &Reading::p95, &Reading::max}) {
      row.push_back(power == device.readings.end() ? absent_mark : figure_text(power->second.*figure));
    }
    row.push_back(figure_text(device.energy_j));
    row.push_back(figure_text(device.max_gap_s));
    rows.push_back(std::move(row));
  }
  return terminal_table(table);
}

std::string reading_lines(const telemetry::Digest& digest) {
  const auto notes = telemetry::notes_of(digest.sidecars).value_or(telemetry::LogNotes());
  std::string text;
  if (digest.skipped_rows > 0) {
    text += fmt::format("Skipped rows: {}.", digest.skipped_rows);
    if (notes.first_skipped_line) {
      text += fmt::format(" The first is line {}: {}.", *notes.first_skipped_line, notes.first_skipped_cause);
    }
    text += '\n';
  }
  if (!notes.time_zone.empty()) {
    text += fmt::format("Times name no zone and were read as {}{}.\n", terminal_text(notes.time_zone),
                        notes.time_zone_assumed ? "; --time-zone changes that" : "");
  }
  if (notes.clock_offset_s != 0) text += fmt::format("{} s was taken off each time.\n", notes.clock_offset_s);
  return text;
}

std::string counter_line(const telemetry::Digest& digest) {
  const auto check = telemetry::check_counters(digest);
  if (!check || !check->counter_rise_j) return "";
  std::string text = fmt::format("Energy counters rose by {} J", figure_text(check->counter_rise_j));
  if (check->relative_error)
    text += fmt::format("; the log differs by {:.1f}%", *check->relative_error * 100);
  return text + ".\n";
}

std::string reason_line(const std::string& code) {
  return fmt::format("    {} ({})\n", telemetry::explain_reason(code), code);
}

std::string invalid_gpu_lines(const records::MeasuredPower& power) {
  const json::value audit = power.power_audit;
  std::string text = "  GPU power is not valid, so no figure is given:\n";
  for (const std::string& code : power.power_invalid_reasons) {
    text += reason_line(code);
    std::vector<std::string> ids;
    for (const json::value& gpu : array_member(audit, "gpus")) {
      const json::array& faults = array_member(gpu, "reasons");
      if (std::ranges::count(faults, json::value(code)) > 0)
        ids.emplace_back(string_member(gpu, "id").value_or(""));
    }
    if (!ids.empty()) text += fmt::format("      GPU {}\n", printable(joined(ids, ", "), 200));
    if (code == "expected_gpu_count_mismatch") {
      text += fmt::format("      {} have readings and {} were expected; --gpus picks the job's\n",
                          compact_json(audit.at("observed_gpu_count")),
                          compact_json(audit.at("expected_gpu_count")));
    }
    if (code == "no_usable_power_samples") text += "      if the log is in local time, give --time-zone\n";
  }
  return text;
}

std::string valid_gpu_lines(const records::MeasuredPower& power) {
  std::string text =
      fmt::format("  {} GPUs used {} J: {} W each, {} W together (p75 {}, p90 {}, peak {}).\n",
                  compact_json(power.power_audit.at("observed_gpu_count")),
                  figure_text(power.total_gpu_energy_j), figure_text(power.avg_power_w),
                  figure_text(power.avg_total_gpu_power_w), figure_text(power.p75_total_gpu_power_w),
                  figure_text(power.p90_total_gpu_power_w), figure_text(power.peak_total_gpu_power_w));
  if (power.joules_per_output_token) {
    text += fmt::format(
        "  Joules: {:.4g} per output token, {:.4g} per input token, {:.4g} per token, {} per request.\n",
        *power.joules_per_output_token, power.joules_per_input_token.value(),
        power.joules_per_total_token.value(), figure_text(power.joules_per_successful_query));
  }
  const auto role_line = [&](const char* role, std::optional<double> joules, std::optional<double> watts) {
    if (joules)
      text += fmt::format("  {} used {} J, at {} W a GPU.\n", role, figure_text(joules), figure_text(watts));
  };
  role_line("Prefill", power.prefill_gpu_energy_j, power.prefill_avg_power_w);
  role_line("Decode", power.decode_gpu_energy_j, power.decode_avg_power_w);
  if (const auto split = telemetry::role_energy(power, true)) {
    text += fmt::format("  Of an output token's joules, prefill takes {:.4g} ({:.1f}%) and decode {:.4g}.\n",
                        split->prefill_joules_per_output_token, split->prefill_share * 100,
                        split->decode_joules_per_output_token);
  }
  return text;
}

std::string cpu_lines(const records::MeasuredPower& power) {
  if (!power.cpu_power_valid) return "";
  if (!*power.cpu_power_valid) {
    std::string text = "  CPU power is not valid, so no figure is given:\n";
    for (const json::value& code : array_member(power.power_audit.at("cpu"), "reason_codes")) {
      text += reason_line(std::string(code.as_string()));
    }
    return text;
  }
  std::string text = fmt::format(
      "  CPU sockets used {} J: {} W each, {} W together.\n", figure_text(power.total_cpu_energy_j),
      figure_text(power.avg_cpu_socket_power_w), figure_text(power.avg_total_cpu_power_w));
  if (power.total_module_energy_j) {
    text +=
        fmt::format("  Whole modules, with their GPUs, used {} J: {} W together.\n",
                    figure_text(power.total_module_energy_j), figure_text(power.avg_total_module_power_w));
  }
  return text;
}

}  // namespace

std::string digest_text(const telemetry::Digest& digest) {
  std::string text;
  if (!digest.devices.empty()) text += device_table(digest) + '\n';
  if (const auto total = telemetry::total_gpu_energy_j(digest)) {
    text += fmt::format("Whole log, with start-up and idle time: {} J.\n", figure_text(total));
  } else if (const auto notes = telemetry::notes_of(digest.sidecars); notes && notes->time_column.empty()) {
    text += "The log has no times, so its readings give no energy.\n";
  }
  text += counter_line(digest) + reading_lines(digest);
  for (const std::string& sentence : telemetry::warnings(digest)) text += "Warning: " + sentence + '\n';
  return text;
}

std::string window_power_text(const std::string& title, const records::MeasuredPower& power) {
  std::string text = title;
  if (power.window_start_unix && power.window_end_unix) {
    text += fmt::format(", {} s", figure_text(*power.window_end_unix - *power.window_start_unix));
  }
  text += "\n" + (power.power_valid.value_or(false) ? valid_gpu_lines(power) : invalid_gpu_lines(power));
  text += cpu_lines(power);
  for (const json::value& sentence : power.power_audit.at("warnings").as_array()) {
    text += fmt::format("  Warning: {}\n", std::string_view(sentence.as_string()));
  }
  return text;
}

}  // namespace wattmark::report
