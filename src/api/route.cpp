#include "api/route.hpp"

#include "api/openapi.hpp"
#include "api/refusal.hpp"
#include "api/routes/families.hpp"
#include "base/text.hpp"

namespace wattmark::api {
namespace {

// The values of the pattern's {names}, if the path fits it.
std::optional<Query> match_path(std::string_view pattern, std::string_view path) {
  const auto wanted = split(pattern, '/'), given = split(path, '/');
  if (wanted.size() != given.size()) return std::nullopt;
  Query values;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].starts_with('{')) {
      values.emplace_back(wanted[i].substr(1, wanted[i].size() - 2), given[i]);
    } else if (wanted[i] != given[i]) {
      return std::nullopt;
    }
  }
  return values;
}

}  // namespace

const Routes& all_routes() {
  static const Routes all = [] {
    Routes routes;
    for (const auto family : {general_routes, ci_routes, frontier_routes, live_routes, planning_routes,
                              point_routes, sizing_routes, telemetry_routes}) {
      for (Route& route : family()) routes.push_back(std::move(route));
    }
    return routes;
  }();
  return all;
}

json::value answer_target(Results& results, std::string_view target) {
  const std::size_t mark = std::min(target.find('?'), target.size());
  for (const Route& route : all_routes()) {
    const auto from_path = match_path(route.path, target.substr(0, mark));
    if (!from_path) continue;
    const json::value& operation = openapi_document().at("paths").at(route.path).at("get");
    const bool reads_query = member(operation, "parameters") != nullptr && mark < target.size();
    const Parameters parameters(operation, *from_path,
                                reads_query ? parse_query(target.substr(mark + 1)) : Query());

    results.refresh();
    json::value body;
    const auto work = [&] { body = route.answer(results, parameters); };
    results.store() != nullptr && !results.settings().exported_at ? results.store()->snapshot(work) : work();
    return body;
  }
  throw NotFound("there is no such route", "/api/v1/openapi.json lists them");
}

}  // namespace wattmark::api
