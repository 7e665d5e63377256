#pragma once

#include <span>

#include "planning/sizing.hpp"
#include "report/report.hpp"
#include "report/slo.hpp"

namespace wattmark::report {

// In each group, the curves by the most throughput that they reach within the limits. A `sweep` variant is a
// curve. Invalid and superseded points do not compete, but a limit must hold in every valid repeat.
class Ranking {
 public:
  // Whose repeats of an own point count.
  enum class Runs : bool { all, newest };

  // The report must outlive it.
  Ranking(const Report& report, std::vector<Slo> slos, Runs runs);

  bool has_winner() const;

  // A table, Markdown, or JSON:
  //   slo[]
  //   groups[]{label,simulated,per_gpu,ranking[]{rank,case,curve_label,throughput,reason,point{},
  //                                              repeat_point_ids[],limits[]}}
  // A curve that meets the limits nowhere comes last, with only a reason.
  std::string render(Format format) const;

 private:
  struct Entry {
    const planning::Curve* curve = nullptr;
    const store::StoredPoint* best = nullptr;
    std::optional<double> throughput;
    std::string reason;
    // Of the best, or else of the load that the reason names.
    std::vector<const store::StoredPoint*> repeats;
    std::vector<planning::LimitCheck> checks;
  };
  Entry entry_at(const planning::Curve& curve, const planning::Places& level,
                 const store::StoredPoint& point) const;
  Entry entry_for(const planning::Curve& curve) const;
  const std::string& case_of(const Entry& entry) const;
  json::object document() const;
  std::string group_text(std::size_t group, bool markdown) const;

  const Report& report_;
  std::vector<Slo> slos_;
  Runs runs_;
  std::vector<std::vector<Entry>> groups_;  // As the report's.
};

}  // namespace wattmark::report
