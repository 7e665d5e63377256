#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "base/programs.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "launch/process.hpp"
#include "matrix/host.hpp"
#include "setup/checks.hpp"

namespace wattmark::setup {
namespace {

// Longer than Slurm's clients try by default, so that their own words are heard.
constexpr Duration slurm_patience = std::chrono::seconds(20);

std::string complaint_of(const char* program, const launch::Answer& answer) {
  const std::string_view said = trimmed(answer.output);
  return fmt::format("{} {}{}{}", program, answer.fault, said.empty() ? "" : ": ", printable(said));
}

// A mark such as "*" or "$" follows the state of a node that does not respond or is under maintenance.
bool takes_jobs(std::string_view state) {
  constexpr std::array<std::string_view, 6> working{"idle", "alloc", "mix", "comp", "plnd", "resv"};
  return state.find_first_of("*$") == std::string_view::npos &&
         std::ranges::any_of(working, [&](std::string_view word) { return state.starts_with(word); });
}

// From lines of "NODE|PARTITION|AVAILABILITY|STATE", one for each partition of each node.
Finding nodes_in(const std::string& listing) {
  std::set<std::string> nodes, working, partitions;
  for_each_line(listing, [&](std::string_view line, std::size_t) {
    const auto fields = split(line, '|');
    if (fields.size() != 4) return;
    nodes.emplace(fields[0]);
    if (fields[2] != "up" || !takes_jobs(fields[3])) return;
    working.emplace(fields[0]);
    partitions.emplace(fields[1]);
  });
  std::string detail = fmt::format("{} of {} take jobs", working.size(), nodes.size());
  if (!working.empty())
    detail += "; partitions: " + joined(std::vector<std::string>(partitions.begin(), partitions.end()), ", ");
  if (!nodes.empty() && working.size() == nodes.size()) return {"nodes", Status::ok, detail};
  return {"nodes", working.empty() ? Status::failed : Status::warning, detail,
          "`sinfo -R` says why a node is out; leave those out of the matrix's 'nodes'"};
}

Finding slurm_accounting() {
  const launch::Answer answer =
      launch::ask({"sacct", "--noheader", "--allocations", "--format=JobIDRaw", "--starttime=now-1minutes"},
                  slurm_patience);
  if (answer.fault.empty()) return {"accounting", Status::ok, "sacct answers"};
  return {"accounting", Status::warning, complaint_of("sacct", answer),
          "keep `wattmark run` going until its jobs end: without sacct, Slurm forgets how a job ended within "
          "minutes"};
}

}  // namespace

void check_scheduler(const Needs& needs, const Tell& tell) {
  const matrix::Host host = matrix::this_host();
  std::vector<std::string> missing{"sbatch", "srun", "squeue", "scontrol", "scancel", "sinfo"};
  std::erase_if(missing,
                [&](const std::string& program) { return is_installed(program, host.variable("PATH")); });
  if (!needs.on_slurm) {
    return tell({"commands", Status::skipped,
                 missing.empty() ? "Slurm is installed; add --launcher slurm to ask its controller"
                                 : "no Slurm here; local runs need none"});
  }
  if (!missing.empty()) {
    return tell({"commands", Status::failed, "not on PATH: " + joined(missing, ", "),
                 "run it on a host that submits jobs, or load the site's Slurm module"});
  }
  tell({"commands", Status::ok, "Slurm's are on PATH"});

  const launch::Answer nodes =
      launch::ask({"sinfo", "--noheader", "--Node", "--format=%N|%R|%a|%t"}, slurm_patience);
  if (!nodes.fault.empty()) {
    return tell({"controller", Status::failed, complaint_of("sinfo", nodes),
                 "check SLURM_CONF and munge, and that slurmctld runs (`scontrol ping`)"});
  }
  tell({"controller", Status::ok, "it answers"});
  tell(nodes_in(nodes.output));
  tell(slurm_accounting());
}

}  // namespace wattmark::setup
