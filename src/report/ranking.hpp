#pragma once

#include <span>

#include "report/report.hpp"
#include "report/slo.hpp"

namespace wattmark::report {

// In each group, the curves by the most throughput that they reach within the limits. A `sweep` variant is a
// curve. Invalid and superseded points do not compete.
class Ranking {
 public:
  // The report must outlive it.
  Ranking(const Report& report, std::vector<Slo> slos);

  bool has_winner() const;

  // A table, Markdown, or JSON:
  //   slo[]
  //   groups[]{label,simulated,per_gpu,ranking[]{rank,case,curve_label,throughput,reason,point{}}}
  // A curve that meets the limits nowhere comes last, with only a reason.
  std::string render(Format format) const;

 private:
  struct Entry {
    const planning::Curve* curve = nullptr;
    const store::StoredPoint* best = nullptr;
    std::optional<double> throughput;
    std::string reason;
  };
  Entry entry_for(const planning::Curve& curve) const;
  const std::string& case_of(const Entry& entry) const;
  json::object document() const;
  std::string group_text(std::size_t group, bool markdown) const;

  const Report& report_;
  std::vector<Slo> slos_;
  std::vector<std::vector<Entry>> groups_;  // As the report's.
};

}  // namespace wattmark::report
