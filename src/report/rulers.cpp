#include "report/rulers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "report/scatter_metrics.hpp"

namespace wattmark::report {
namespace {

constexpr std::size_t most_ruled_curves = 256;

std::vector<ScatterMetric> ruled_metrics(const planning::Study& study, const records::Catalog& catalog,
                                         const planning::FrontierQuery& common, const RulerQuery& query) {
  std::vector<ScatterMetric> metrics = scatter_metrics(study, catalog, common);
  for (const std::string& id : query.metrics) {
    if (std::ranges::count(metrics, id, &ScatterMetric::id) > 0) continue;
    throw InputError(fmt::format("metric cannot be '{}'", printable(id, 60)),
                     "give one that /api/v1/frontier lists for this study");
  }
  std::erase_if(metrics,
                [&](const ScatterMetric& each) { return std::ranges::count(query.metrics, each.id) == 0; });
  return metrics;
}

using Heights = std::vector<std::optional<double>>;

json::array ruler_pairs(const std::vector<Heights>& heights, bool to_hundredths) {
  json::array pairs;
  for (std::size_t a = 0; a < heights.size(); ++a) {
    for (std::size_t b = a + 1; b < heights.size(); ++b) {
      json::array places, ratios;
      for (std::size_t place = 0; place < heights[a].size(); ++place) {
        const auto ratio = planning::ruler_ratio(heights[a][place], heights[b][place]);
        if (!ratio) continue;
        places.emplace_back(place);
        ratios.emplace_back(to_hundredths ? std::round(*ratio * 100) / 100 : *ratio);
      }
      if (ratios.empty()) continue;
      json::object pair{{"a", a}, {"b", b}};
      pair["places"] = std::move(places);
      pair["ratios"] = std::move(ratios);
      pairs.emplace_back(std::move(pair));
    }
  }
  return pairs;
}

}  // namespace

json::object rulers_json(const planning::Study* study, const records::Catalog& catalog,
                         const planning::FrontierQuery& common, const RulerQuery& query) {
  std::vector<planning::RuledCurve> curves;
  json::array named;
  if (study != nullptr) {
    const std::vector<ScatterMetric> metrics = ruled_metrics(*study, catalog, common, query);
    for (const planning::Series& series : study->series) {
      if (!query.series.empty() && std::ranges::count(query.series, series.name) == 0) continue;
      for (auto& [metric, curve] : scatter_curves(*study, series, catalog, common, metrics)) {
        named.emplace_back(json::object{{"series", series.name}, {"metric", metric}});
        curves.push_back(std::move(curve));
      }
    }
  }
  if (curves.size() > most_ruled_curves) {
    throw InputError(fmt::format("{} curves are too many to pair", curves.size()),
                     fmt::format("name series, or fewer metrics, for at most {}", most_ruled_curves));
  }

  const bool on_grid = query.xs.empty();
  const std::vector<double> xs = on_grid ? planning::ruler_stops(curves) : query.xs;
  std::vector<Heights> heights(curves.size());
  for (std::size_t i = 0; i < curves.size(); ++i) {
    json::array& ys = named[i].as_object()["y"].emplace_array();
    for (const double x : xs)
      ys.push_back(to_digits(heights[i].emplace_back(curves[i].at(x)), on_grid ? 5 : 0));
  }
  json::object out;
  out["x"] = json::array(xs.begin(), xs.end());
  out["curves"] = std::move(named);
  out["pairs"] = ruler_pairs(heights, on_grid);
  return out;
}

}  // namespace wattmark::report
