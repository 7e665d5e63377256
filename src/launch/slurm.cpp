#include "launch/slurm.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "base/programs.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "matrix/shell.hpp"

namespace wattmark::launch {
namespace {

Failure unanswered(const std::string& program, const Answer& answer) {
  std::vector<std::string> said{program + " " + answer.fault};
  for_each_line(answer.output, [&](std::string_view line, std::size_t) { said.emplace_back(line); });
  return Failure(printable(joined(said, ": "), 600));
}

// Of a line like "JobId=7 JobName=x".
std::string record_field(std::string_view line, std::string_view key) {
  for (const std::string_view word : split(trimmed(line), ' ')) {
    if (word.starts_with(key) && word.substr(key.size()).starts_with('='))
      return std::string(word.substr(key.size() + 1));
  }
  return {};
}

// Lines of "ID|NAME|STATE|LAST". Warnings come between them.
std::vector<JobState> job_rows(const std::string& output, std::string JobState::*last) {
  std::vector<JobState> jobs;
  for_each_line(output, [&](std::string_view line, std::size_t) {
    const auto fields = split(line, '|');
    if (fields.size() < 4 || !parse_integer(fields[0])) return;
    // Accounting says "CANCELLED by 1000".
    jobs.push_back(
        {std::string(fields[0]), std::string(fields[1]), std::string(split(fields[2], ' ').front())});
    jobs.back().*last = fields[3];
  });
  return jobs;
}

}  // namespace

std::string job_script(const matrix::Case& resolved, std::span<const matrix::PhaseKind> phases,
                       const std::string& wattmark_program, const std::string& working_folder) {
  const matrix::Cluster& cluster = resolved.cluster;
  std::vector<std::string> step{"srun",
                                "--kill-on-bad-exit=1",
                                "--wait=0",
                                "--export=ALL",
                                "--cpu-bind=none",
                                "--ntasks-per-node=1",
                                fmt::format("--ntasks={}", cluster.node_count)};
  // A step does not inherit it from its job.
  if (cluster.cpus_per_task) step.push_back(fmt::format("--cpus-per-task={}", *cluster.cpus_per_task));
  step.insert(step.end(), {wattmark_program, "node"});

  std::string script =
      fmt::format("#!/bin/sh\nset -e\njob=$PWD\ncd {}\n", matrix::shell_word(working_folder));
  for (const matrix::PhaseKind phase : phases)
    script += fmt::format("{} \"$job\" {}\n", matrix::shell_command(step), name_of(phase));
  return script;
}

std::vector<std::string> sbatch_command(const matrix::Cluster& cluster, std::span<const std::string> nodes,
                                        const std::string& job_folder) {
  std::vector<std::string> argv{"sbatch", "--parsable", "--exclusive", "--no-requeue", "--export=ALL"};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) argv.push_back(fmt::format("{}={}", flag, value));
  };
  add("--nodes", std::to_string(cluster.node_count));
  add("--ntasks-per-node", "1");
  add("--nodelist", joined(nodes, ","));
  if (cluster.cpus_per_task) add("--cpus-per-task", std::to_string(*cluster.cpus_per_task));
  if (cluster.gpus_per_node) add("--gres", fmt::format("gpu:{}", *cluster.gpus_per_node));
  add("--time", cluster.time_limit);
  add("--account", cluster.account);
  add("--partition", cluster.partition);
  add("--job-name", std::filesystem::path(job_folder).filename());
  add("--chdir", job_folder);
  // The whole path is a pattern, even the part that a relative one takes from --chdir.
  std::string escaped;
  for (const char c : job_folder) escaped.append(c == '%' ? 2 : 1, c);
  add("--output", escaped + "/slurm-%j.out");
  add("--error", escaped + "/slurm-%j.err");
  argv.push_back(job_folder + "/" + job_script_name);
  return argv;
}

bool JobState::ended() const {
  constexpr std::array<std::string_view, 9> last_states{"COMPLETED", "FAILED",        "CANCELLED",
                                                        "TIMEOUT",   "OUT_OF_MEMORY", "NODE_FAIL",
                                                        "PREEMPTED", "BOOT_FAIL",     "DEADLINE"};
  return std::ranges::find(last_states, state) != last_states.end();
}

std::string Slurm::output_of(const std::vector<std::string>& argv) const {
  Answer answer = ask_(argv);
  if (!answer.fault.empty()) throw unanswered(argv.front(), answer);
  return std::move(answer.output);
}

std::string Slurm::submit(const std::vector<std::string>& sbatch) const {
  const std::string output = output_of(sbatch);
  std::string id;
  for_each_line(output, [&](std::string_view line, std::size_t) {
    const std::string_view number = split(line, ';').front();  // The cluster's name may follow.
    if (parse_integer(number)) id = number;
  });
  if (id.empty()) throw unanswered("sbatch", {output, "gave no job id"});
  return id;
}

std::vector<JobState> Slurm::queue(std::span<const std::string> names) const {
  // By name, as an id that the controller has forgotten is an error.
  return job_rows(output_of({"squeue", "--noheader", "--all", "--states=all", "--format=%i|%j|%T|%r",
                             "--name=" + joined(names, ",")}),
                  &JobState::reason);
}

std::optional<JobState> Slurm::record(const std::string& id, const std::string& name) const {
  const Answer live = ask_({"scontrol", "--oneliner", "show", "job", id});
  if (live.fault.empty() && record_field(live.output, "JobName") == name) {
    return JobState{.id = id,
                    .name = name,
                    .state = record_field(live.output, "JobState"),
                    .exit_code = record_field(live.output, "ExitCode")};
  }
  if (!live.fault.empty() && live.output.find("Invalid job id") == std::string::npos)
    throw unanswered("scontrol", live);

  // A cluster need not keep accounts. Those that it keeps may lag, or show a lost job as running for ever.
  const Answer kept = ask_({"sacct", "--noheader", "--parsable2", "--allocations", "--jobs=" + id,
                            "--format=JobIDRaw,JobName,State,ExitCode"});
  for (const JobState& job : job_rows(kept.output, &JobState::exit_code)) {
    if (job.name == name && job.ended()) return job;
  }
  return std::nullopt;
}

void Slurm::cancel(const std::string& id, const std::string& name) const {
  output_of({"scancel", "--name=" + name, id});
}

std::string Slurm::address_of(const std::string& node) const {
  const std::string output = output_of({"scontrol", "--oneliner", "show", "node", node});
  std::string address = record_field(output, "NodeAddr");
  if (address.empty()) throw unanswered("scontrol", {output, "gave no NodeAddr"});
  return address;
}

void drop_stray_slurm_variables(const matrix::Host& host) {
  const bool in_a_job = !host.variable("SLURM_JOB_ID").empty();
  for (const auto& variable : host.environment) {
    const std::string& name = variable.first;
    const bool finds_cluster = name.starts_with("SLURM_CONF") || name.starts_with("SLURM_SACK") ||
                               name == "SLURM_JWT" || name == "SLURM_CLUSTERS";
    if (name.starts_with("SQUEUE_") || name.starts_with("SCANCEL_") || name == "SBATCH_WAIT" ||
        name == "SBATCH_ARRAY_INX" || (in_a_job && name.starts_with("SLURM_") && !finds_cluster))
      ::unsetenv(name.c_str());
  }
}

void require_slurm(const matrix::Host& host) {
  const std::string path = host.variable("PATH");
  for (const char* program : {"sbatch", "squeue", "scontrol", "scancel"}) {
    if (!is_installed(program, path)) {
      throw InputError(fmt::format("--launcher slurm needs {}, which is not on PATH", program),
                       "run it on a host that submits jobs, or add --dry-run to see the scripts");
    }
  }
}

}  // namespace wattmark::launch
