#include "sweep/job.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/folder.hpp"
#include "base/text.hpp"
#include "sweep/result_file.hpp"

namespace wattmark::sweep {
namespace {

// A busy controller queues a job after sbatch has given up on it, and accounting lags behind both.
constexpr int misses_until_gone = 4;

}  // namespace

Job::Job(std::string folder, Order order, Origin origin, Descriptor lock)
    : folder_(std::move(folder)), order_(std::move(order)), origin_(origin), lock_(std::move(lock)) {
  learn_id_from_folder();
}

std::optional<Job> Job::take(std::string folder, Order order, Origin origin) {
  Descriptor lock(::open((folder + "/.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  // Some shared disks have no locks, and give another error.
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return Job(std::move(folder), std::move(order), origin, std::move(lock));
}

std::string Job::name() const {
  return std::filesystem::path(folder_).filename();
}

std::string Job::error_log() const {
  return fmt::format("{}/slurm-{}.err", folder_, id_);
}

void Job::learn_id_from_folder() {
  constexpr std::string_view before = "slurm-", after = ".out";
  for (const std::string& file : names_if_any(folder_)) {
    if (id_.empty() && file.starts_with(before) && file.ends_with(after))
      id_ = file.substr(before.size(), file.size() - before.size() - after.size());
  }
}

void Job::submit(const launch::Slurm& slurm, const matrix::Cluster& cluster) {
  try {
    id_ = slurm.submit(launch::sbatch_command(cluster, order_.nodes, folder_));
  } catch (const Failure& failure) {
    submit_fault_ = failure.problem();
  }
}

void Job::observe(const launch::Slurm& slurm, std::span<const launch::JobState> queue) {
  std::optional<launch::JobState> seen;
  if (const auto listed = std::ranges::find(queue, name(), &launch::JobState::name); listed != queue.end()) {
    seen = *listed;
    id_ = seen->id;
  }
  learn_id_from_folder();
  if (!id_.empty() && (!seen || seen->ended())) seen = slurm.record(id_, name());

  if (!seen) {
    if (++times_missed_ < misses_until_gone) return;
    ending_ = Ending{.text = !id_.empty() ? fmt::format("Slurm has no record of how job {} ended", id_)
                             : submit_fault_.empty() ? "its job never started"
                                                     : submit_fault_};
  } else if (seen->ended()) {
    ending_ = Ending{seen->succeeded(), seen->state,
                     fmt::format("job {} ended as {} ({})", id_, seen->state, seen->exit_code)};
  } else {
    times_missed_ = 0;
    const bool waits = seen->state == "PENDING" && !seen->reason.empty() && seen->reason != "None";
    state_ = waits ? fmt::format("{} ({})", seen->state, printable(seen->reason)) : seen->state;
  }
}

void Job::cancel(const launch::Slurm& slurm) {
  if (cancelled_ || id_.empty()) return;
  slurm.cancel(id_, name());
  cancelled_ = true;
}

std::string Job::new_notes() {
  learn_id_from_folder();  // Listing the folder also makes NFS look for new files in it.
  std::ifstream file(fmt::format("{}/slurm-{}.out", folder_, id_), std::ios::binary);
  std::string text(1 << 20, '\0');
  file.seekg(static_cast<std::streamoff>(notes_read_));
  text.resize(file.read(text.data(), std::ssize(text)).gcount());
  text.resize(text.rfind('\n') + 1);
  notes_read_ += text.size();
  return text;
}

std::vector<std::string> Job::new_result_files() {
  if (names_if_any(records_folder()).empty()) return {};
  std::vector<std::string> files = result_files(records_folder());
  files.erase(files.begin(),
              files.begin() + static_cast<std::ptrdiff_t>(std::min(results_read_, files.size())));
  results_read_ += files.size();
  return files;
}

}  // namespace wattmark::sweep
