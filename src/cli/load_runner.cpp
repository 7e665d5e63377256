#include "cli/load_runner.hpp"

#include <vector>

#include "report/live_view.hpp"
#include "store/store.hpp"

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
  void finish_point(const records::Point& point) override {
    for (records::Sink* sink : sinks_) sink->finish_point(point);
  }

 private:
  std::vector<records::Sink*> sinks_;
};

}  // namespace

store::StoredPoint run_and_store(const load::Plan& plan, const load::Subject& subject, const std::string& db,
                                 std::vector<records::Sink*> also) {
  // A bad plan should leave no store behind, and a bad store should show before anything is sent.
  load::check(plan);
  store::Store store(db, store::Access::write);
  also.insert(also.begin(), &store);
  EverySink sinks(std::move(also));
  report::LiveView view;
  load::run(plan, subject, sinks, stop_on_signals(),
            [&](const load::Progress& progress) { view.show(progress); });
  // Read back, so that what is printed now is what `report` prints later.
  return store.point(store.last_point_id()).value();
}

}  // namespace wattmark::cli
