#include "setup/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/meter_flags.hpp"
#include "load/plan.hpp"
#include "matrix/host.hpp"
#include "net/url.hpp"

namespace wattmark::cli {
namespace {

struct DoctorOptions {
  setup::Needs needs;
  std::vector<std::string> only;
  std::string area_here;
  double timeout_s = 30;
  bool json = false;
};

// This very command line, for one area.
std::vector<std::string> doctor_command_for(const std::string& area) {
  std::vector<std::string> argv;
  std::ifstream own("/proc/self/cmdline");
  for (std::string word; std::getline(own, word, '\0');) argv.push_back(word);
  if (argv.size() < 2) throw Failure("/proc is not mounted", "mount it; starting servers needs it too");
  argv.front() = matrix::this_host().wattmark_program;
  argv.insert(argv.begin() + 2, "--area-here=" + area);
  return argv;
}

int run_doctor(const DoctorOptions& options) {
  collectors::check(options.needs.sensors);
  if (!options.needs.url.empty()) net::parse_url(options.needs.url);
  if (!options.area_here.empty()) {
    setup::print_findings(options.area_here, options.needs);
    return exit_done;
  }
  std::vector<setup::AreaFindings> areas;
  for (const std::string& area : setup::area_names()) {
    if (!options.only.empty() && std::ranges::count(options.only, area) == 0) continue;
    areas.push_back(setup::examine(area, doctor_command_for(area), from_seconds(options.timeout_s)));
    if (!options.json) fmt::print("{}", setup::to_text(areas.back()));
    std::fflush(stdout);
  }
  fmt::print("{}", options.json ? pretty_json(setup::to_json(areas)) : "\n" + setup::verdict_text(areas));
  return setup::count_of(setup::Status::failed, areas) == 0 ? exit_done : exit_failed;
}

}  // namespace

void add_doctor(Command& root) {
  Command command = root.subcommand(
      "doctor", "Check this machine's limits, clock, sensors, scheduler and store; change nothing");
  auto& options = command.options<DoctorOptions>();
  const std::vector<std::string> names = setup::area_names();
  command.option("--only", "AREA", "Only this, of " + joined(names, ", ") + "; may be repeated",
                 [&options, names](const std::string& given) {
                   if (std::ranges::count(names, lowered(given)) == 0) {
                     throw InputError(fmt::format("--only cannot be '{}'", printable(given, 40)),
                                      "give one of " + joined(names, ", "));
                   }
                   options.only.push_back(lowered(given));
                 });
  command.number("--timeout", options.timeout_s, {0.1, 3600}, "Seconds that an area may take");
  command.flag("--json", options.json, "Print JSON");

  command.section("What you mean to do");
  setup::Needs& needs = options.needs;
  command.number("--concurrency", needs.concurrency, {1, load::max_concurrency},
                 "The most requests in flight");
  command.text("--db", needs.db, "FILE|URL", "The store");
  command.number("--min-free-gib", needs.min_free_gib, {0, 1e9}, "Room that its disk must have");
  command.choice("--launcher", needs.on_slurm, {{"local", false}, {"slurm", true}},
                 "With slurm, its controller is asked");
  command.text("--url", needs.url, "URL", "A running server to ask for its models, with OPENAI_API_KEY");
  command.text("--ca-file", needs.ca_file, "FILE", "Trust these certificates for it instead of the system's");
  add_sensor_flags(command, "--", needs.sensors);

  command.section("");
  command.text("--area-here", options.area_here, "AREA", "Check it in this process");
  command.action([&options] { return run_doctor(options); });
}

}  // namespace wattmark::cli
