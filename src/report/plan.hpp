#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "planning/chart.hpp"
#include "planning/first_token.hpp"
#include "planning/profit_steps.hpp"
#include "report/report.hpp"

// What `plan ... --json` prints and the dashboard draws; docs/planning.md lists the keys. Each takes what
// planning::prepare() gave, resolves its query, and throws InputError if that is bad. Every document is
// {plan, inputs{}, studies[]}, and any figure may be null.
namespace wattmark::report {

using Studies = std::span<const planning::Study>;
using SetupsOf = std::function<std::vector<planning::Setup>(const planning::Study&)>;

json::object frontier_json(Studies studies, const records::Catalog& catalog,
                           const planning::FrontierQuery& query);
// With `explain`, each row has its steps.
json::object profit_json(Studies studies, const records::Catalog& catalog, const planning::ProfitQuery& query,
                         const planning::LogsOf& explain = {});
json::object first_token_json(Studies studies, const records::Catalog& catalog,
                              const planning::FirstTokenQuery& query, const SetupsOf& setups);
json::object cache_reuse_json(Studies studies, const records::Catalog& catalog);

// Of any of those documents. Each ends in a newline.
std::string plan_text(const json::value& plan, Format table_or_markdown);
std::string plan_csv(const json::value& plan);

}  // namespace wattmark::report
