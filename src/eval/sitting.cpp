#include "eval/sitting.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <filesystem>

#include "base/compact_time.hpp"
#include "base/descriptor.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/timestamp.hpp"
#include "eval/lm_eval_file.hpp"

namespace wattmark::eval {
namespace {

std::filesystem::path unfinished_folder(const std::string& log_root, const std::string& key) {
  return (std::filesystem::absolute(log_root.empty() ? "." : log_root) / "unfinished" / key)
      .lexically_normal();
}

// The folder of one sitting's unfinished work, held against any other wattmark.
class Workspace {
 public:
  Workspace(const std::string& log_root, const std::string& key)
      : folder_(unfinished_folder(log_root, key)),
        earlier_(folder_.string() + ".earlier"),
        made_root_(!std::filesystem::exists(log_root, ignored_)) {
    claim();
  }
  ~Workspace() {
    // Each goes only if it is empty.
    ::rmdir(folder_.c_str());
    ::rmdir(folder_.parent_path().c_str());
    if (made_root_) ::rmdir(folder_.parent_path().parent_path().c_str());
  }
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  std::string folder() const { return folder_; }
  bool holds_work() { return !std::filesystem::is_empty(folder_, ignored_); }

  std::string set_aside() {
    std::filesystem::remove_all(earlier_, ignored_);
    move_to(earlier_);
    claim();
    return earlier_;
  }

  void move_to(const std::filesystem::path& place) {
    std::filesystem::create_directories(place.parent_path(), ignored_);
    if (::rename(folder_.c_str(), place.c_str()) != 0)
      throw system_failure(
          fmt::format("cannot move {} to {}", printable(folder()), printable(place.string())));
  }

  void discard() {
    std::filesystem::remove_all(folder_, ignored_);
    std::filesystem::remove_all(earlier_, ignored_);
  }

 private:
  void claim() {
    std::error_code error;
    // Another wattmark may just then be removing the empty folders above.
    for (int tries = 0; tries == 0 || (error && tries < 3); ++tries)
      std::filesystem::create_directories(folder_, error);
    if (error) {
      throw Failure(fmt::format("cannot make {}: {}", printable(folder()), error.message()),
                    "give another folder for the logs");
    }
    lock_ = Descriptor(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    // NFS has no locks on folders, and is no reason to refuse.
    if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      throw Failure("another wattmark is running this very evaluation, in " + printable(folder()),
                    "let it finish");
  }

  std::error_code ignored_;
  std::filesystem::path folder_, earlier_;
  bool made_root_;
  Descriptor lock_;
};

}  // namespace

std::string Sitting::key() const {
  records::Deployment asked = deployment;
  asked.simulated = false;  // Only the replies tell.
  const json::array identity{case_name, records::to_json(asked), url, concurrency, task.protocol()};
  return sha256_hex(compact_json(identity)).substr(0, 16);
}

std::string_view key_of(const records::Evaluation& evaluation) {
  return std::string_view(evaluation.source_id).substr(0, evaluation.source_id.find('@'));
}

bool has_unfinished_work(const Sitting& sitting, const std::string& log_root) {
  std::error_code absent;
  return std::filesystem::exists(unfinished_folder(log_root, sitting.key()), absent);
}

std::optional<records::Evaluation> sit(const Sitting& sitting, load::Plan server, const Folders& folders,
                                       const Control& control, const std::function<void(Result&)>& keep) {
  const std::string key = sitting.key();
  Workspace workspace(folders.log_root, key);
  if (workspace.holds_work() && !folders.resume) {
    sitting.task.release(workspace.folder(), control);
    control.note("starting afresh, as there is no --resume; the unfinished run is now in " +
                 workspace.set_aside());
  }

  const WallTime started_at = wall_now();
  server.pacing.concurrency = sitting.concurrency;
  std::optional<Result> result = sitting.task.run(server, workspace.folder(), control);
  if (!result) return std::nullopt;

  records::Evaluation& evaluation = result->evaluation;
  const bool simulated = evaluation.deployment.simulated || sitting.deployment.simulated;
  evaluation.case_name = sitting.case_name;
  evaluation.deployment = sitting.deployment;
  evaluation.deployment.simulated = simulated;
  evaluation.run = sitting.run;
  evaluation.started_at = started_at;
  evaluation.source_id = key + "@" + exact_iso_utc(started_at);
  evaluation.concurrency = sitting.concurrency;
  evaluation.threshold = sitting.gate.threshold;
  evaluation.baseline = sitting.gate.baseline;
  evaluation.baseline_model = sitting.gate.baseline_model;
  evaluation.baseline_note = sitting.gate.baseline_note;
  evaluation.protocol = sitting.task.protocol();
  keep(*result);

  const bool complete = evaluation.complete == true;
  if (sitting.task.leaves_logs()) {
    std::string logs = workspace.folder();
    write_file(fmt::format("{}/results_{}.json", logs, evaluation.task),
               pretty_json(lm_eval_document(evaluation)));
    if (complete) {
      const std::string time = compact_time(exact_iso_utc(started_at));
      workspace.move_to(logs = fmt::format("{}/{}-{}", folders.logs, evaluation.task, time));
    }
    control.note("the task's logs are in " + logs);
  }
  if (complete) workspace.discard();
  return std::move(evaluation);
}

}  // namespace wattmark::eval
