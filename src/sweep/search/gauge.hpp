#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "records/request.hpp"
#include "records/summary.hpp"
#include "sweep/search/goal.hpp"
#include "sweep/search/probe.hpp"

namespace wattmark::sweep::search {

// Turns the requests of one run into a probe.
class Gauge {
 public:
  Gauge(const Goal& goal, const Step& step);

  // In any order, warm-up included.
  void add(const records::Request& request);
  // `figures` is the run's point_json().
  Probe finish(const records::Summary& summary, const json::value& figures);

 private:
  struct Sample {
    std::uint64_t request, conversation;
    double value;
  };
  // The values behind one limit. A figure of the whole run, such as power, has none.
  struct Track {
    enum class Kind { whole_run, latency, gaps, failed, not_good };
    Kind kind = Kind::whole_run;
    std::optional<double> (*latency)(const records::Request&) = nullptr;
    std::vector<Sample> samples;
    std::uint64_t stride = 1;  // Of the requests whose gaps are kept.
  };
  struct Span {
    Duration due = Duration::max(), ended = Duration::min();
  };

  static void add_to(Track& track, const records::Request& request, const load::GoodputLimits& goodput);
  Reading read(const report::Slo& limit, Track& track, const json::value& figures) const;
  std::vector<double> as_in_a_trial(const Track& track) const;
  void read_queue(Probe& probe);
  void find_obstacle(const records::Summary& summary, Probe& probe) const;

  const Goal& goal_;
  Step step_;
  std::vector<Track> tracks_;
  std::vector<Span> conversations_;
  Duration first_sent_ = Duration::max(), last_ended_ = Duration::min();
  std::uint64_t completed_ = 0, failed_ = 0, shed_ = 0, tokens_ = 0;
};

}  // namespace wattmark::sweep::search
