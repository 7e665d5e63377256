#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "planning/next_point.hpp"
#include "planning/racks.hpp"
#include "report/report.hpp"
#include "report/slo.hpp"

// What `plan size --json` prints and the dashboard draws; docs/sizing.md lists the keys. The document is
// {plan, inputs{}, studies[], racks[]}: a demand or a limit fills the first list, and a budget alone the
// second.
namespace wattmark::report {

// A study made ready for any number of questions. Its points must outlive it.
struct SizedStudy {
  SizedStudy(planning::Points points, const planning::Study& of, const planning::Selection& selection);

  const planning::Study* study;
  std::vector<planning::Setup> setups;
  std::map<store::PointId, json::value> figures;  // point_json() of each valid repeat, for the limits.
};

enum class Listed : bool { series_leaders, every_setup };

// Both throw InputError.
json::object size_json(std::span<const SizedStudy> studies, const records::Catalog& catalog,
                       const planning::SizeQuery& query, std::span<const Slo> slos, Listed listed);
json::object racks_json(planning::Points points, const planning::Selection& selection,
                        const records::Catalog& catalog, const planning::RacksQuery& query);

// With the commands that measure it. For size_json().
json::object next_point_json(const planning::NextPoint& next, const records::Catalog& catalog);

// Each ends in a newline. A document's text shows only the setups that are `listed`.
std::string size_text(const json::value& plan, Format table_or_markdown, Listed listed);
std::string racks_text(const json::value& plan, Format table_or_markdown);
std::string size_csv(const json::value& plan);
std::string racks_csv(const json::value& plan);

}  // namespace wattmark::report
