#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sweep/agenda.hpp"
#include "sweep/order.hpp"

// What is handed to Slurm for a case. --dry-run prints the same.
namespace wattmark::sweep {

// The most nodes that the jobs may hold or wait for at once: `given`, or else those of the largest case.
// Throws InputError for a case that could never run.
std::uint32_t node_budget(std::span<const matrix::Case> cases, std::optional<std::uint32_t> given);

// As many of the nodes that the case names as it needs, none of them `busy`. Empty if there are too few; an
// empty list if it names none.
std::optional<std::vector<std::string>> choose_nodes(const matrix::Cluster& cluster,
                                                     const std::set<std::string>& busy);

// The absolute path under which its jobs' folders are made.
std::string jobs_root(const matrix::Case& resolved);

std::string script_for(const PlannedCase& planned, const matrix::Host& host);

// Every command and script of the cases that are left, secrets hidden. The JSON is that of `matrix`, and each
// case also has slurm{sbatch[],script,commands[]{phase,rank,role,argv[],script}}.
std::string slurm_dry_run(const Agenda& agenda, const matrix::Host& host, bool offline, bool as_json);

}  // namespace wattmark::sweep
