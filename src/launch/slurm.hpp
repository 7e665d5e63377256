#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "launch/process.hpp"
#include "matrix/case.hpp"

namespace wattmark::launch {

// The batch script: one step on every node for each phase. It is the same in whichever folder it lies.
std::string job_script(const matrix::Case& resolved, std::span<const matrix::PhaseKind> phases,
                       const std::string& wattmark_program, const std::string& working_folder);
constexpr const char* job_script_name = "job.sh";

// The job takes its folder's name. `nodes` are the very ones to run on, or none.
std::vector<std::string> sbatch_command(const matrix::Cluster& cluster, std::span<const std::string> nodes,
                                        const std::string& job_folder);

struct JobState {
  std::string id, name;
  std::string state;      // Such as "PENDING" or "COMPLETED".
  std::string reason;     // Why it waits. Only the queue gives it.
  std::string exit_code;  // "CODE:SIGNAL". Only a job's own record gives it.

  bool ended() const;
  bool succeeded() const { return state == "COMPLETED" && exit_code == "0:0"; }
};

// Slurm's commands. Each throws Failure if it gets no answer, which says nothing of any job.
class Slurm {
 public:
  using Ask = std::function<Answer(const std::vector<std::string>& argv)>;
  explicit Slurm(Ask ask) : ask_(std::move(ask)) {}

  // Returns the id. After a Failure the job may be queued all the same.
  std::string submit(const std::vector<std::string>& sbatch) const;
  // Those of these names that the controller still knows, ended or not.
  std::vector<JobState> queue(std::span<const std::string> names) const;
  // From the controller, or once that has forgotten the job, from accounting. Ids are reused, so the name
  // must match too. Empty if neither has it.
  std::optional<JobState> record(const std::string& id, const std::string& name) const;
  void cancel(const std::string& id, const std::string& name) const;
  // The node's NodeAddr: a number or a host's name.
  std::string address_of(const std::string& node) const;

 private:
  std::string output_of(const std::vector<std::string>& argv) const;

  Ask ask_;
};

// Takes from this process the variables that would turn Slurm's commands from what they are asked, and those
// of a job that it runs in, which its own jobs would inherit. Call it while no other thread runs.
void drop_stray_slurm_variables(const matrix::Host& host);

// Throws InputError unless the commands are on PATH.
void require_slurm(const matrix::Host& host);

}  // namespace wattmark::launch
