#pragma once

#include <functional>

#include "records/sink.hpp"
#include "sweep/search/gauge.hpp"

// What makes a load run a probe.
namespace wattmark::sweep::search {

// `base` with the step's load and length, and with prompts of its own. `cold` asks for a warm-up even if the
// plan has none.
load::Plan plan_of_probe(load::Plan base, const Goal& goal, Probes earlier, const Step& step,
                         std::uint32_t number, bool cold);

// Passes a run on, with its probe attached.
class ProbeSink final : public records::Sink {
 public:
  ProbeSink(records::Sink& next, const Goal& goal, const Step& step, std::uint32_t number,
            bool resumed = false)
      : next_(next), gauge_(goal, step), number_(number), resumed_(resumed) {}

  void begin_point(const records::Point& point) override { next_.begin_point(point); }
  void add_requests(std::span<const records::Request> requests) override;
  void add_series(std::span<const records::Series> series) override { next_.add_series(series); }
  void add_telemetry(const records::TelemetryLog& log) override { next_.add_telemetry(log); }
  void finish_point(const records::Point& point) override;

 private:
  records::Sink& next_;
  Gauge gauge_;
  std::uint32_t number_;
  bool resumed_;
};

// Runs `measure`, which stores one point through a ProbeSink. A load that this machine has too few open files
// for gives a probe that says so.
Probe take_probe(Probes earlier, const Step& step, const std::function<store::StoredPoint()>& measure);

}  // namespace wattmark::sweep::search
