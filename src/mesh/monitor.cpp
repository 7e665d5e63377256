#include "mesh/monitor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "mesh/discovery.hpp"
#include "mesh/log.hpp"

namespace wattmark::mesh {
namespace {

Counter& health_checks(Metrics& metrics, Role role, bool passed) {
  const Label result("result", passed ? "success" : "failure");
  return metrics.counter("worker_health_checks_total", labels({{"worker_type", name_of(role)}, result}));
}

}  // namespace

Monitor::Monitor(const Config& config, Metrics& metrics, Membership membership,
                 std::function<void()> on_change)
    : config_(config),
      metrics_(metrics),
      on_change_(std::move(on_change)),
      membership_(std::move(membership)),
      spec_(membership_.spec),
      thread_([this] { run(); }) {}

Monitor::~Monitor() {
  ask_to_stop();
  thread_.join();
}

Membership Monitor::membership() const {
  const std::lock_guard lock(mutex_);
  return membership_;
}

void Monitor::amend(const WorkerSpec& spec, const boost::json::object& notes) {
  const std::lock_guard lock(mutex_);
  membership_.spec = spec;
  membership_.notes = notes;
  amended_ = true;
  woken_.notify_one();
}

void Monitor::ask_to_stop() {
  const std::lock_guard lock(mutex_);
  stop_ = true;
  woken_.notify_one();
}

bool Monitor::sleep_until(Instant due) {
  std::unique_lock lock(mutex_);
  woken_.wait_until(lock, due, [this] { return stop_ || amended_; });
  if (amended_) spec_ = membership_.spec;
  return std::exchange(amended_, false);
}

void Monitor::report(Membership::Stage stage, std::string problem, std::string remedy) {
  {
    const std::lock_guard lock(mutex_);
    membership_.stage = stage;
    membership_.problem = std::move(problem);
    membership_.remedy = std::move(remedy);
    membership_.workers = workers_;
  }
  on_change_();
}

void Monitor::run() {
  for (const bool passed : {false, true}) health_checks(metrics_, spec_.role, passed);  // Listed from zero.
  if (join()) keep_watch();
}

bool Monitor::join() {
  const std::string name = fmt::format("{} worker {}", name_of(spec_.role), spec_.url.text());
  const auto give_up = [&](const std::string& problem, const std::string& remedy) {
    log(config_, LogLevel::warn, fmt::format("gave up on {}: {}", name, problem));
    report(Membership::Stage::failed, problem, remedy);
    return false;
  };
  const Instant began = steady_clock().now();
  for (std::string last_problem; !stop_;) {
    try {
      route_ = std::make_shared<net::Route>(spec_.url);
      if (!spec_.health.disabled) probe_health({spec_, *route_, stop_});
      learn();
      log(config_, LogLevel::info, name + " has joined");
      return true;
    } catch (const InputError& error) {
      return give_up(error.problem(), error.remedy());
    } catch (const Failure& error) {
      if (stop_) break;
      if (std::exchange(last_problem, error.problem()) != error.problem()) {
        log(config_, LogLevel::info, fmt::format("waiting for {}: {}", name, last_problem));
        report(Membership::Stage::joining, last_problem);
      }
    }
    const Instant now = steady_clock().now(), deadline = began + from_seconds(config_.startup_timeout_s);
    if (now >= deadline) {
      return give_up(fmt::format("it was not up within {:g} s: {}", config_.startup_timeout_s, last_problem),
                     "check its address, or raise --worker-startup-timeout-secs");
    }
    // Asking more often at first costs nothing, and adds at most a tenth to the wait.
    const Duration pause = std::max<Duration>((now - began) / 10, std::chrono::milliseconds(50));
    sleep_until(std::min(deadline, now + std::min(pause, from_seconds(config_.startup_check_interval_s))));
  }
  return false;
}

void Monitor::learn() {
  Facts facts = discover({spec_, *route_, stop_}, config_);
  // One failed listing must not open the worker to every model.
  if (facts.models.empty() && !workers_.empty() && !stale_) facts.models = workers_.front()->facts.models;
  if (!workers_.empty() && !stale_ && workers_.front()->route == route_ && workers_.front()->facts == facts)
    return;
  stale_ = false;
  Roster renewed;
  for (int rank = 0; rank < facts.dp_size.value_or(1); ++rank) {
    auto state = renewed.size() < workers_.size() ? workers_[rank]->state
                                                  : std::make_shared<WorkerState>(config_.breaker);
    renewed.push_back(std::make_shared<Worker>(
        spec_, facts, facts.dp_size ? std::optional(rank) : std::nullopt, route_, std::move(state)));
  }
  workers_ = std::move(renewed);
  report(Membership::Stage::serving);
}

void Monitor::keep_watch() {
  const bool polls = config_.policy_for(spec_.role) == PolicyKind::power_of_two;
  const auto after = [](double seconds) { return steady_clock().now() + from_seconds(seconds); };
  Instant probe_at = after(spec_.health.interval_s), poll_at = polls ? after(0) : Instant::max();
  while (!stop_) {
    const bool has_engine_ids = !workers_.front()->facts.engine_ids.empty();
    const bool amended =
        sleep_until(std::min({probe_at, poll_at, has_engine_ids ? after(0.1) : Instant::max()}));
    stale_ = stale_ || amended;
    if (!stop_ && (amended || after(0) >= probe_at)) {
      check_health();
      probe_at = after(spec_.health.interval_s);
    }
    if (!stop_ && has_engine_ids) check_for_restart();
    if (!stop_ && after(0) >= poll_at) {
      poll_load();
      poll_at = after(config_.load_poll_interval_s);
    }
  }
}

// A vLLM prefill worker comes back with new engine ids, and fails every hand-off that names the old ones.
// That cannot wait for the next health check.
void Monitor::check_for_restart() {
  for (const auto& worker : workers_) may_have_restarted_ |= worker->state->reconnected.exchange(false);
  if (!may_have_restarted_ || !healthy_) return;
  try {
    learn();
    may_have_restarted_ = false;
  } catch (const Error& error) {
    log(config_, LogLevel::debug,
        fmt::format("no engine ids from {} yet: {}", spec_.url.text(), error.problem()));
  }
}

void Monitor::check_health() {
  const HealthRules& rules = spec_.health;
  const Instant began = steady_clock().now();
  std::string problem;
  try {
    if (!rules.disabled) probe_health({spec_, *route_, stop_});
  } catch (const Error& error) {
    problem = error.problem();
  }
  if (stop_) return;
  const bool passed = problem.empty();
  successes_ = passed ? successes_ + 1 : 0;
  failures_ = passed ? 0 : failures_ + 1;
  timeouts_ = !passed && steady_clock().now() - began >= from_seconds(rules.timeout_s) ? timeouts_ + 1 : 0;
  if (!rules.disabled) health_checks(metrics_, spec_.role, passed).add();

  try {
    // It may have restarted, with other models or engine ids, and if it has been away, at another address.
    if (passed && (stale_ || !rules.disabled)) learn();
    if (!passed && !healthy_) route_ = std::make_shared<net::Route>(spec_.url);
  } catch (const Error& error) {
    log(config_, LogLevel::debug,
        fmt::format("kept what is known of {}: {}", spec_.url.text(), error.problem()));
  }

  const bool healthy = rules.disabled || (healthy_ ? failures_ < rules.failure_threshold
                                                   : successes_ >= rules.success_threshold);
  for (const auto& worker : workers_) {
    worker->state->healthy = healthy;
    worker->state->frozen = timeouts_ >= rules.failure_threshold;
  }
  if (std::exchange(healthy_, healthy) == healthy) return;
  log(config_, healthy ? LogLevel::info : LogLevel::warn,
      spec_.url.text() + (healthy ? " is healthy again" : " is unhealthy: " + problem));
  report(Membership::Stage::serving, problem);
}

void Monitor::poll_load() {
  std::string reply;
  try {
    if (healthy_) reply = fetch_load({spec_, *route_, stop_});
  } catch (const Failure& error) {
    log(config_, LogLevel::debug, fmt::format("no load from {}: {}", spec_.url.text(), error.problem()));
  }
  for (const auto& worker : workers_) {
    worker->state->polled_tokens = tokens_in_load(reply, worker->rank).value_or(WorkerState::unpolled);
  }
}

}  // namespace wattmark::mesh
