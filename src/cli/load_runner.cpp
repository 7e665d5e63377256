#include "cli/load_runner.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/error.hpp"
#include "load/repeats.hpp"
#include "sweep/new_run.hpp"

namespace wattmark::cli {
namespace {

class EverySink final : public records::Sink {
 public:
  explicit EverySink(std::vector<records::Sink*> sinks) : sinks_(std::move(sinks)) {}

  void begin_point(const records::Point& point) override {
    for (records::Sink* sink : sinks_) sink->begin_point(point);
  }
  void add_requests(std::span<const records::Request> requests) override {
    for (records::Sink* sink : sinks_) sink->add_requests(requests);
  }
  void add_series(std::span<const records::Series> series) override {
    for (records::Sink* sink : sinks_) sink->add_series(series);
  }
  void add_telemetry(const records::TelemetryLog& log) override {
    for (records::Sink* sink : sinks_) sink->add_telemetry(log);
  }
  void finish_point(const records::Point& point) override {
    for (records::Sink* sink : sinks_) sink->finish_point(point);
  }

 private:
  std::vector<records::Sink*> sinks_;
};

}  // namespace

void require_writable_folder(const std::string& folder) {
  std::error_code ignored;
  std::filesystem::path existing = std::filesystem::absolute(folder.empty() ? "." : folder, ignored);
  while (existing.has_relative_path() && !std::filesystem::exists(existing, ignored))
    existing = existing.parent_path();
  if (std::filesystem::is_directory(existing, ignored) && ::access(existing.c_str(), W_OK | X_OK) == 0)
    return;
  throw InputError({existing.string()}, "results cannot be written here, as it is not a writable folder",
                   "give another path");
}

void require_writable_file(const std::string& path) {
  std::error_code ignored;
  if (path.ends_with('/') || std::filesystem::is_directory(path, ignored))
    throw InputError({path}, "this is a folder", "give the result file's name");
  require_writable_folder(std::filesystem::path(path).parent_path());
}

Sitting::Sitting(const std::string& db, load::Subject subject)
    : store_(db, store::Access::write), subject_(std::move(subject)) {
  subject_.marks.run = sweep::new_run(matrix::this_host());
}

store::StoredPoint Sitting::run(const load::Plan& plan, records::Sink& sink, std::string_view heading) {
  load::run(plan, subject_, sink, stop_on_signals(),
            [&](const load::Progress& progress) { view_.show(progress, heading); });
  // Read back, so that what is printed now is what `report` prints later.
  return store_.point(store_.last_point_id()).value();
}

store::StoredPoint run_and_store(const load::Plan& plan, load::Subject subject, const std::string& db,
                                 std::vector<records::Sink*> also) {
  load::check(plan);  // A bad plan should leave no store behind.
  Sitting sitting(db, std::move(subject));
  also.insert(also.begin(), &sitting.store());
  EverySink sinks(std::move(also));
  return sitting.run(plan, sinks);
}

std::vector<store::StoredPoint> repeat_and_store(load::Plan plan, load::Subject subject,
                                                 const std::string& db, std::uint32_t repeats) {
  load::check(plan);
  load::mark_every_pass(plan.workload);
  if (plan.max_total_tokens)
    plan.max_total_tokens = std::max<std::uint64_t>(*plan.max_total_tokens / repeats, 1);
  Sitting sitting(db, std::move(subject));
  const std::uint64_t seed = plan.seed;
  const auto is_gone = [](const std::string& reason) { return reason.starts_with("gave_up:"); };
  std::vector<store::StoredPoint> points;
  for (std::uint32_t number = 1; number <= repeats; ++number) {
    plan.seed = load::seed_of_run(seed, number);
    points.push_back(sitting.run(plan, sitting.store(), fmt::format("repeat {} of {}", number, repeats)));
    plan.target.model = points.back().deployment.model;
    if (stop_on_signals() || std::ranges::any_of(points.back().summary.verdict.reasons, is_gone)) break;
  }
  return points;
}

}  // namespace wattmark::cli
