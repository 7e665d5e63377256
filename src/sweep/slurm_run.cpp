#include "sweep/slurm_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <list>
#include <thread>

#include "base/folder.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "launch/log.hpp"
#include "store/location.hpp"
#include "sweep/case_jobs.hpp"
#include "sweep/progress_board.hpp"
#include "sweep/submission.hpp"

namespace wattmark::sweep {
namespace {

using namespace std::chrono_literals;

std::string identity_of_store(const std::string& location) {
  if (store::is_postgres(location)) return store::display_location(location);
  return std::filesystem::weakly_canonical(std::filesystem::absolute(location));
}

class Submitter {
 public:
  Submitter(const Agenda& agenda, const SlurmMeans& means)
      : means_(means), store_path_(identity_of_store(means.store_path)) {
    cases_.reserve(agenda.size());
    for (const PlannedCase& planned : agenda) cases_.emplace_back(planned, means.host, means.view);
  }

  std::vector<CaseResult> run() {
    for (const CaseJobs& one : cases_) {
      if (const std::string note = kept_note(one.planned()); !note.empty()) one.note(note);
    }
    find_earlier_jobs();
    // Only now, as a wattmark that was following them may have stored more until then.
    if (!jobs_.empty()) stored_ = means_.store.points();
    while (true) {
      if (!means_.stop) submit_what_fits();
      if (jobs_.empty() || (means_.stop && !keeps_cancelling())) break;
      if (steady_clock().now() >= next_query_) query();
      gather();
      if (is_out_of_reach()) {
        give_up();
        break;
      }
      show_progress();
      if (steady_clock().now() >= next_posting_) post_progress();
      std::this_thread::sleep_for(std::clamp<Duration>(quiet_for() / 20, 50ms, 500ms));
    }
    for (const Followed& followed : jobs_) followed.owner->abandon(followed.job);
    jobs_.clear();
    post_progress();
    means_.view.clear();
    std::vector<CaseResult> results(cases_.size());
    std::ranges::transform(cases_, results.begin(), &CaseJobs::result);
    return results;
  }

 private:
  struct Followed {
    Job job;
    CaseJobs* owner;
  };

  void find_earlier_jobs() {
    std::set<std::string> roots;
    for (const CaseJobs& one : cases_) roots.insert(jobs_root(*one.planned().resolved));
    for (const std::string& root : roots) {
      for (const std::string& name : names_if_any(root)) consider(fmt::format("{}/{}", root, name));
    }
  }

  void consider(const std::string& folder) {
    const auto order = read_order(folder);
    if (!order || order->store != store_path_) return;
    const auto owner = std::ranges::find_if(
        cases_, [&](const CaseJobs& one) { return order->is_for(*one.planned().resolved); });
    if (owner == cases_.end()) return;
    if (!means_.resume)
      return owner->note(
          fmt::format("warning: the job of {} was never collected; --resume would adopt it", folder));
    auto job = Job::take(folder, *order, Job::Origin::adopted);
    if (!job)
      return owner->fail(Failure("another wattmark is following the job of " + folder, "let it finish"));
    owner->note("adopting the job of " + folder);
    if (!owner->is_covered_by(*job))
      owner->note("the case has changed since; cancel that job if you do not want to wait for it");
    jobs_.push_back({std::move(*job), &*owner});
  }

  void submit_what_fits() {
    if (!room_changed_) return;
    room_changed_ = false;
    std::uint32_t held = 0;
    std::set<std::string> busy;
    std::set<const CaseJobs*> served;
    const auto count = [&](const Followed& followed) {
      held += followed.job.order().node_count;
      busy.insert(followed.job.order().nodes.begin(), followed.job.order().nodes.end());
      served.insert(followed.owner);
    };
    std::ranges::for_each(jobs_, count);
    for (CaseJobs& one : cases_) {
      const matrix::Cluster& cluster = one.planned().resolved->cluster;
      if (means_.stop || !one.wants_job() || served.contains(&one) ||
          held + cluster.node_count > means_.node_budget)
        continue;
      const auto nodes = choose_nodes(cluster, busy);
      if (!nodes) continue;
      try {
        submit(one, *nodes);
        count(jobs_.back());
      } catch (const Failure& failure) {
        one.fail(failure);
      }
    }
  }

  void submit(CaseJobs& one, const std::vector<std::string>& nodes) {
    const matrix::Case& resolved = *one.planned().resolved;
    Order order{.source = means_.source,
                .case_index = static_cast<std::size_t>(&one - cases_.data()),
                .model = resolved.model,
                .suite = resolved.suite,
                .case_name = resolved.name,
                .store = store_path_,
                .node_count = resolved.cluster.node_count,
                .nodes = nodes,
                .run = records::to_json(means_.marks.run),
                .tags = means_.marks.tags,
                .resume = means_.resume};
    for (const PlannedPoint& point : one.planned().points) {
      if (!point.kept) order.point_keys.push_back(point.key);
      if (!point.kept && !point.probes.empty()) order.probes[point.key] = search::to_json(point.probes);
    }
    for (const PlannedScore& score : one.planned().scores) {
      if (!score.kept) order.score_keys.push_back(score.key);
    }
    const std::string folder =
        launch::make_log_folder(jobs_root(resolved), resolved.name, wall_now(), run_id_);
    Job job = Job::take(folder, order, Job::Origin::ours).value();
    write_file(folder + "/" + launch::job_script_name, script_for(one.planned(), means_.host));
    place_order(order, folder);
    one.note("submitting its job, with logs in " + folder);
    job.submit(means_.slurm, resolved.cluster);
    jobs_.push_back({std::move(job), &one});
    something_happened();
  }

  // An answer that does not come says nothing of a job, which is asked after again.
  void query() {
    try {
      std::vector<std::string> names;
      for (const Followed& followed : jobs_) names.push_back(followed.job.name());
      const auto queue = means_.slurm.queue(names);
      for (auto& [job, owner] : jobs_) {
        const std::string before = job.state();
        job.observe(means_.slurm, queue);
        if (job.state() == before) continue;
        owner->note(fmt::format("job {} is {}", job.id(), job.state()));
        something_happened();
      }
      silence_.clear();
      ever_answered_ = true;
    } catch (const Failure& failure) {
      ++failed_queries_;
      if (silence_.empty())
        means_.view.note("warning: the jobs' states are unknown, and will be asked for again: " +
                         failure.problem());
      silence_ = failure.problem();
    }
    if (means_.stop) cancel_all();
    // The controller serves a whole cluster, so a long job is asked after seldom.
    next_query_ = steady_clock().now() + std::clamp<Duration>(quiet_for() / 4, 250ms, 30s);
  }

  // Waiting would not end on a host that has Slurm's programs and no cluster.
  bool is_out_of_reach() const {
    constexpr int tries = 4;
    return !ever_answered_ && failed_queries_ >= tries &&
           std::ranges::all_of(jobs_, [](const Followed& followed) {
             return !followed.job.submit_fault().empty() && followed.job.id().empty();
           });
  }

  // Their orders stay, as Slurm may have taken the jobs all the same.
  void give_up() {
    for (const auto& [job, owner] : jobs_) {
      owner->abandon(job);
      owner->fail(Failure(job.submit_fault(), "once `squeue` answers on this host, run again with --resume"));
    }
    jobs_.clear();
  }

  void cancel_all() {
    for (auto& [job, owner] : jobs_) {
      try {
        if (!job.ending()) job.cancel(means_.slurm);
      } catch (const Failure& failure) {
        owner->note("warning: " + failure.problem());
      }
    }
  }

  bool keeps_cancelling() {
    if (!stopped_at_) {
      stopped_at_ = steady_clock().now();
      means_.view.note("cancelling the jobs");
      cancel_all();
      something_happened();
    }
    return steady_clock().now() < *stopped_at_ + means_.cancel_patience;
  }

  void gather() {
    jobs_.remove_if([&](Followed& followed) {
      auto& [job, owner] = followed;
      if (owner->gather(job, means_.store, stored_)) something_happened();
      if (!job.ending()) return false;
      owner->close(job, means_.stop);
      room_changed_ = true;
      return true;
    });
  }

  void show_progress() {
    if (jobs_.empty()) return;
    const auto waiting = std::ranges::count_if(cases_, &CaseJobs::wants_job);
    const auto is_running = [](const Followed& followed) { return followed.job.state() == "RUNNING"; };
    const auto running = std::ranges::count_if(jobs_, is_running);
    const std::string counts =
        fmt::format("{} of {} cases ended, {} running, {} in the queue", std::ssize(cases_) - waiting,
                    cases_.size(), running, std::ssize(jobs_) - running);
    const auto first = std::ranges::find_if(jobs_, is_running);
    std::string heading = silence_;
    if (heading.empty() && first != jobs_.end()) {
      const auto last = launch::log_tail(first->job.error_log(), 1);
      if (!last.empty() && !last.front().starts_with("srun: ")) heading = last.front();
    }
    means_.view.show(counts, heading);
  }

  void post_progress() {
    next_posting_ = steady_clock().now() + 1s;
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      CaseResult result = cases_[index].result();
      std::optional<Activity> activity;
      const auto followed = std::ranges::find(jobs_, &cases_[index], &Followed::owner);
      if (followed != jobs_.end()) {
        const Job& job = followed->job;
        result.slurm_job = job.id();
        const bool queued = job.state().empty() || job.state().starts_with("PENDING");
        activity = queued ? Activity{"queued"}
                          : ActivityFile::read(job.records_folder()).value_or(Activity{"starting"});
      }
      means_.board.update(index, result, activity);
    }
  }

  void something_happened() {
    last_news_ = steady_clock().now();
    next_query_ = std::min(next_query_, last_news_ + 250ms);
  }
  Duration quiet_for() const { return steady_clock().now() - last_news_; }

  const SlurmMeans& means_;
  const std::string store_path_;
  const std::string run_id_ = fmt::format("{:08x}", fresh_seed() & 0xffffffff);
  std::vector<CaseJobs> cases_;
  std::list<Followed> jobs_;
  std::vector<store::StoredPoint> stored_;

  bool room_changed_ = true, ever_answered_ = false;
  int failed_queries_ = 0;
  std::string silence_;  // Why the last query failed.
  Instant last_news_ = steady_clock().now(), next_query_ = last_news_, next_posting_ = last_news_;
  std::optional<Instant> stopped_at_;
};

}  // namespace

std::vector<CaseResult> run_on_slurm(const Agenda& agenda, const SlurmMeans& means) {
  try {
    return Submitter(agenda, means).run();
  } catch (const Failure& failure) {
    throw Failure(failure.problem(), "the jobs run on; once this is mended, --resume adopts them");
  }
}

}  // namespace wattmark::sweep
