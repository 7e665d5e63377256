#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "launch/slurm.hpp"
#include "sweep/order.hpp"

namespace wattmark::sweep {

// One Slurm job and its folder, from submission to its end.
class Job {
 public:
  enum class Origin { ours, adopted };
  // Empty if another wattmark is following the job.
  static std::optional<Job> take(std::string folder, Order order, Origin origin);

  // A fault shows later, as the job's ending, once the queue has shown that the job is not in it.
  void submit(const launch::Slurm& slurm, const matrix::Cluster& cluster);
  // `queue` is Slurm's whole answer for this job's name. Throws Failure if Slurm does not answer in turn.
  void observe(const launch::Slurm& slurm, std::span<const launch::JobState> queue);
  // Does nothing until the id is known, or if Slurm has taken the request before. Throws Failure.
  void cancel(const launch::Slurm& slurm);

  struct Ending {
    bool succeeded = false;
    std::string state;  // Empty if it is unknown.
    std::string text;   // "job 7 ended as TIMEOUT (0:15)"
  };
  const std::optional<Ending>& ending() const { return ending_; }
  // "PENDING (Resources)" or "RUNNING". Empty until it has been seen alive.
  const std::string& state() const { return state_; }

  // What the nodes have said since the last call, in whole lines.
  std::string new_notes();
  std::vector<std::string> new_result_files();
  std::string error_log() const;

  const std::string& id() const { return id_; }
  const std::string& submit_fault() const { return submit_fault_; }  // Empty unless sbatch failed.
  const std::string& folder() const { return folder_; }
  std::string name() const;
  std::string records_folder() const { return records_folder_of(folder_, id_); }
  bool adopted() const { return origin_ == Origin::adopted; }
  const Order& order() const { return order_; }

 private:
  Job(std::string folder, Order order, Origin origin, Descriptor lock);
  void learn_id_from_folder();

  std::string folder_;
  Order order_;
  Origin origin_;
  Descriptor lock_;
  std::string id_, state_, submit_fault_;
  std::optional<Ending> ending_;
  int times_missed_ = 0;
  bool cancelled_ = false;
  std::size_t notes_read_ = 0, results_read_ = 0;
};

}  // namespace wattmark::sweep
