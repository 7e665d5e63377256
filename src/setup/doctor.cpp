#include "setup/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>

#include "base/counted.hpp"
#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "launch/process.hpp"

namespace wattmark::setup {
namespace {

struct Area {
  std::string_view name;
  void (*check)(const Needs&, const Tell&);
  const char* suspect;  // If it hangs.
};

constexpr std::array all_areas{Area{"limits", check_limits, "/proc and /sys"},
                               Area{"clock", check_clock, "/sys"},
                               Area{"sensors", check_sensors, "the GPUs' driver, with nvidia-smi or amd-smi"},
                               Area{"scheduler", check_scheduler, "Slurm's controller, with `scontrol ping`"},
                               Area{"store", check_store, "the store's disk or server"},
                               Area{"server", check_server, "the server and its name"}};

constexpr std::array<std::string_view, 4> status_names{"ok", "skipped", "warning", "failed"};

const Area& area_named(std::string_view name) {
  return all_areas.at(std::ranges::find(all_areas, name, &Area::name) - all_areas.begin());
}

std::string_view status_name(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

json::object finding_json(std::string_view area, const Finding& finding) {
  return {{"area", area},
          {"check", finding.check},
          {"status", status_name(finding.status)},
          {"detail", printable(finding.detail, 2000)},
          {"remedy", text_or_null(printable(finding.remedy, 2000))}};
}

// Empty for a line that a driver or a library printed.
std::optional<Finding> finding_in(std::string_view line) {
  const json::value object = try_parse_json(line).value_or(nullptr);
  const auto text = [&](const char* key) { return std::string(string_member(object, key).value_or("")); };
  const auto* status = std::ranges::find(status_names, std::string_view(text("status")));
  if (status == status_names.end()) return std::nullopt;
  return Finding{text("check"), static_cast<Status>(status - status_names.begin()), text("detail"),
                 text("remedy")};
}

}  // namespace

std::vector<std::string> area_names() {
  std::vector<std::string> names;
  names.reserve(all_areas.size());
  for (const Area& area : all_areas) names.emplace_back(area.name);
  return names;
}

void print_findings(const std::string& area, const Needs& needs) {
  const Tell tell = [&](const Finding& finding) {
    fmt::print("\n{}\n", compact_json(finding_json(area, finding)));
    std::fflush(stdout);
  };
  try {
    area_named(area).check(needs, tell);
  } catch (const Error& error) {
    tell({"completes", Status::failed, error.problem(), error.remedy()});
  } catch (const std::exception& error) {
    tell({"completes", Status::failed, error.what(), fmt::format("check {}", area_named(area).suspect)});
  }
}

AreaFindings examine(const std::string& area, const std::vector<std::string>& argv, Duration timeout) {
  const launch::Answer answer = launch::ask(argv, timeout);
  AreaFindings result{area};
  for_each_line(answer.output, [&](std::string_view line, std::size_t) {
    if (auto finding = finding_in(line)) result.findings.push_back(std::move(*finding));
  });
  if (!answer.fault.empty()) {
    result.findings.push_back(
        {"completes", Status::failed, "the check " + answer.fault,
         fmt::format("check {}; if it is only slow, raise --timeout", area_named(area).suspect)});
  }
  return result;
}

std::size_t count_of(Status status, std::span<const AreaFindings> areas) {
  std::size_t count = 0;
  for (const AreaFindings& area : areas) count += std::ranges::count(area.findings, status, &Finding::status);
  return count;
}

std::string to_text(const AreaFindings& area) {
  std::string text = area.area + "\n";
  for (const Finding& finding : area.findings) {
    text += fmt::format("  {:<8} {:<16} {}\n",
                        finding.status == Status::failed ? "FAILED" : status_name(finding.status),
                        finding.check, finding.detail);
    if (!finding.remedy.empty()) text += fmt::format("{:28}fix: {}\n", "", finding.remedy);
  }
  return text;
}

std::string verdict_text(std::span<const AreaFindings> areas) {
  const std::size_t failed = count_of(Status::failed, areas), warnings = count_of(Status::warning, areas);
  return fmt::format("{}: {} ok, {}, {} failed, {} skipped.\n", failed == 0 ? "Ready" : "Not ready",
                     count_of(Status::ok, areas), count_and_noun(warnings, "warning"), failed,
                     count_of(Status::skipped, areas));
}

json::value to_json(std::span<const AreaFindings> areas) {
  json::array checks;
  for (const AreaFindings& area : areas) {
    for (const Finding& finding : area.findings) checks.emplace_back(finding_json(area.area, finding));
  }
  return json::object{{"ready", count_of(Status::failed, areas) == 0}, {"checks", std::move(checks)}};
}

}  // namespace wattmark::setup
