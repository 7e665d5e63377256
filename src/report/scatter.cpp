#include "report/scatter.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/json_absent.hpp"
#include "base/significant.hpp"
#include "planning/labels.hpp"
#include "planning/likeness.hpp"
#include "planning/sampled_curve.hpp"
#include "planning/set_aside.hpp"
#include "records/curve_key.hpp"
#include "report/absence.hpp"
#include "report/json_path.hpp"
#include "report/point_view.hpp"
#include "report/scatter_metrics.hpp"

namespace wattmark::report {
namespace {

using PointSet = std::set<const store::StoredPoint*>;

json::value model_brief(const power::Derived<power::Estimate>& modelled) {
  const auto* estimate = std::get_if<power::Estimate>(&modelled);
  if (estimate == nullptr) return nullptr;
  return json::object{{"topology", name_of(estimate->topology)},
                      {"basis", name_of(estimate->basis)},
                      {"units", estimate->units.size()},
                      {"pue", estimate->pue},
                      {"equal_load_assumed", estimate->equal_load_assumed},
                      {"single_host_assumed", estimate->single_host_assumed},
                      {"extrapolated", estimate->extrapolated},
                      {"outside_validated_workload", estimate->outside_validated_workload}};
}

// What sets a line apart from others of its hardware, engine and precision.
json::array line_variants(const records::Point& point) {
  const records::Deployment& deployment = point.deployment;
  json::array words;
  if (!records::has_fixed_lengths(point.workload)) return words;
  if (!deployment.speculation.empty() && deployment.speculation != "none")
    words.emplace_back(deployment.speculation);
  if (records::is_disaggregated(deployment)) words.emplace_back("disaggregated");
  if (records::offloads(deployment)) words.emplace_back("offload");
  return words;
}

PointSet best_overall(const planning::Study& study) {
  std::vector<const store::StoredPoint*> knots;
  std::vector<planning::Candidate> candidates;
  for (const planning::Series& series : study.series) {
    if (series.unofficial()) continue;
    for (const planning::Row& knot : series.knots) {
      knots.push_back(knot.point);
      candidates.push_back({knot.interactivity, knot.total});
    }
  }
  PointSet best;
  for (const std::size_t place : planning::pareto_frontier(candidates)) best.insert(knots[place]);
  return best;
}

// One series. Its rows come first among its points, and only they may be on a curve.
class SeriesScatter {
 public:
  SeriesScatter(const planning::Study& study, const planning::Series& series, const planning::SetAside& aside,
                const records::Catalog& catalog, const ScatterQuery& query)
      : study_(study), series_(series), catalog_(catalog), digits_(query.brief ? 6 : 0) {
    const auto add = [&](const store::StoredPoint* point) -> ScatterPoint& {
      points_.push_back(scatter_point(*point, study.tail, catalog, query.common.model));
      xs_.push_back(planning::x_of(points_.back().row, query.common.x, study.tail));
      return points_.back();
    };
    for (const planning::Row& row : series.rows) add(row.point);
    for (const store::StoredPoint* point : aside.invalid) add(point);
    for (const auto& [point, successor] : aside.superseded) add(point).superseded_by = successor;
  }

  json::array points_json(const PointSet& best) const {
    json::array list;
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const ScatterPoint& point = points_[i];
      json::object entry = scatter_point_json(*point.row.point);
      entry["x"] = to_digits(xs_[i], digits_);
      entry["interactivity_tokens_per_s"] = or_null(point.row.interactivity);
      entry["best"] = best.contains(point.row.point);
      entry["superseded_by"] = or_null(point.superseded_by);
      entry["model"] = model_brief(point.modelled);
      list.push_back(std::move(entry));
    }
    return list;
  }

  json::object metric_json(const ScatterMetric& metric) {
    const planning::GpuCosts costs = planning::costs_of(series_, catalog_, metric.query.tariff);
    const std::vector<ScatterValue> values = values_of(metric, costs);
    json::object out;
    for (const auto& [key, figure] :
         {std::pair("y", &ScatterValue::y), {"low", &ScatterValue::low}, {"high", &ScatterValue::high}}) {
      if (std::ranges::count(values, std::optional<double>(), figure) == std::ssize(values)) continue;
      json::array& list = out[key].emplace_array();
      for (const ScatterValue& value : values) list.push_back(to_digits(value.*figure, digits_));
    }
    const bool alike =
        std::ranges::count(values, values.at(0).state, &ScatterValue::state) == std::ssize(values);
    json::array& states = out["states"].emplace_array();
    for (std::size_t i = 0; i < (alike ? 1 : values.size()); ++i) states.emplace_back(values[i].state);
    if (metric.query.y == planning::YAxis::cost) out["usd_per_gpu_hour"] = or_null(costs.usd_per_gpu_hour);

    const std::vector<std::size_t> line = line_of(metric, values);
    if (!line.empty()) add_curve(out, metric, line, values);
    return out;
  }

  std::optional<planning::RuledCurve> curve_of(const ScatterMetric& metric) const {
    const auto values = values_of(metric, planning::costs_of(series_, catalog_, metric.query.tariff));
    const Sampled knots = knots_of(metric, line_of(metric, values), values);
    if (knots.xs.empty()) return std::nullopt;
    return planning::RuledCurve{knots.xs.front(), knots.xs.back(), {knots.xs, knots.ys, knots.reciprocal}};
  }

  bool empty() const { return points_.empty(); }

 private:
  struct Sampled {
    std::string metric;
    bool reciprocal = false;
    std::vector<double> xs, ys;
  };

  std::vector<ScatterValue> values_of(const ScatterMetric& metric, const planning::GpuCosts& costs) const {
    std::vector<ScatterValue> values;
    values.reserve(points_.size());
    for (const ScatterPoint& point : points_) values.push_back(scatter_value(metric, point, study_, costs));
    return values;
  }

  std::vector<std::size_t> line_of(const ScatterMetric& metric,
                                   const std::vector<ScatterValue>& values) const {
    std::vector<planning::Candidate> candidates;
    candidates.reserve(series_.rows.size());
    for (std::size_t i = 0; i < series_.rows.size(); ++i) candidates.push_back({xs_[i], values[i].y});
    return planning::line_through(candidates, metric.query);
  }

  Sampled knots_of(const ScatterMetric& metric, const std::vector<std::size_t>& line,
                   const std::vector<ScatterValue>& values) const {
    Sampled knots{metric.id, metric.is_reciprocal()};
    for (const std::size_t place : line) {
      knots.xs.push_back(xs_[place].value());
      knots.ys.push_back(values[place].y.value());
    }
    return knots;
  }

  // Many metrics are multiples of one another, and so are their curves.
  static bool same_shape(const Sampled& a, const Sampled& b) {
    return a.reciprocal == b.reciprocal && a.xs == b.xs && a.ys[0] > 0 &&
           std::ranges::equal(a.ys, b.ys, [&](double y, double other) {
             return std::abs(y * b.ys[0] - other * a.ys[0]) <= 1e-12 * y * b.ys[0];
           });
  }

  void add_curve(json::object& out, const ScatterMetric& metric, const std::vector<std::size_t>& line,
                 const std::vector<ScatterValue>& values) {
    out["line"] = json::array(line.begin(), line.end());
    Sampled knots = knots_of(metric, line, values);
    std::vector<double> lows, highs;
    for (const std::size_t place : line) {
      const ScatterValue& value = values[place];
      if (!value.low || !value.high) continue;
      lows.push_back(*value.low);
      highs.push_back(*value.high);
    }
    const auto like =
        std::ranges::find_if(sampled_, [&](const Sampled& other) { return same_shape(other, knots); });
    if (like != sampled_.end() && lows.empty()) {
      out["curve_like"] = json::object{{"metric", like->metric}, {"times", knots.ys[0] / like->ys[0]}};
      return;
    }
    const int digits = digits_ == 0 ? 8 : 5;
    const planning::DrawnCurve curve(knots.xs, knots.ys, knots.reciprocal);
    const std::vector<double> xs = curve.sample_xs();
    json::object& samples = out["curve"].emplace_object();
    const auto sample = [&](const char* key, const auto& at) {
      json::array& list = samples[key].emplace_array();
      for (const double x : xs) list.push_back(to_digits(at(x), digits));
    };
    sample("x", [](double x) { return x; });
    sample("y", [&](double x) { return curve.at(x); });
    if (lows.size() == line.size()) {
      const planning::Spline low(knots.xs, lows), high(knots.xs, highs);
      sample("low", [&](double x) { return low.at(x); });
      sample("high", [&](double x) { return high.at(x); });
    }
    sampled_.push_back(std::move(knots));
  }

  const planning::Study& study_;
  const planning::Series& series_;
  const records::Catalog& catalog_;
  int digits_;  // 0 for all.
  std::vector<ScatterPoint> points_;
  std::vector<std::optional<double>> xs_;
  std::vector<Sampled> sampled_;
};

json::object series_names(const planning::Series& series, const records::Catalog& catalog) {
  const records::Point& sample = *series.sample;
  const records::Hardware* hardware = catalog.find(sample.deployment.hardware);
  return {{"name", series.name},
          {"hardware", text_or_null(sample.deployment.hardware)},
          {"hardware_name", text_or_null(hardware != nullptr ? hardware->name : sample.deployment.hardware)},
          {"engine", text_or_null(sample.deployment.engine)},
          {"precision", text_or_null(sample.deployment.precision)},
          {"variants", line_variants(sample)},
          {"own", !planning::is_imported(sample)},
          {"overlay", series.unofficial() ? json::value(sample.run.id) : json::value()},
          {"date", text_or_null(planning::day_label(series.date))},
          {"notes", text_list(series.notes)}};
}

bool is_main_metric(const ScatterMetric& metric) {
  return metric.is_power() ||
         (metric.facet == Facet::usual && metric.query.tokens == planning::Tokens::total);
}

}  // namespace

json::value to_digits(std::optional<double> value, int digits) {
  return or_null(value && digits != 0 ? std::optional(to_significant(*value, digits)) : value);
}

std::vector<std::pair<std::string, planning::RuledCurve>> scatter_curves(
    const planning::Study& study, const planning::Series& series, const records::Catalog& catalog,
    const planning::FrontierQuery& common, std::span<const ScatterMetric> metrics) {
  const SeriesScatter scatter(study, series, {}, catalog, {.common = common});
  std::vector<std::pair<std::string, planning::RuledCurve>> curves;
  for (const ScatterMetric& metric : metrics) {
    if (auto curve = scatter.curve_of(metric)) curves.emplace_back(metric.id, std::move(*curve));
  }
  return curves;
}

json::object scatter_point_json(const store::StoredPoint& point) {
  const records::Summary& summary = point.summary;
  const KnownCounts counts = known_counts(summary);
  json::object out{{"point_id", point.id},
                   {"load", planning::label_of(point.pressure)},
                   {"concurrency", or_null(point.pressure.concurrency)},
                   {"requests_per_s_asked", or_null(point.pressure.requests_per_s)},
                   {"layout", text_or_null(planning::layout_label(point.deployment))},
                   {"gpus", or_null(point.deployment.gpus)},
                   {"image", text_or_null(point.deployment.image)},
                   {"date", text_or_null(planning::day_label(planning::date_of(point)))},
                   {"run", text_or_null(point.run.id)},
                   {"run_url", text_or_null(point.run.url)},
                   {"valid", summary.verdict.valid},
                   {"reasons", text_list(summary.verdict.reasons)},
                   {"warnings", text_list(summary.verdict.warnings)},
                   {"sent", or_null(counts.sent)},
                   {"completed", or_null(counts.completed)},
                   {"failed", or_null(counts.failed)}};
  for (const auto& [name, latency] :
       {std::pair("ttft", &summary.ttft_ms), {"tpot", &summary.tpot_ms}, {"e2e", &summary.e2e_ms}}) {
    out[std::string(name) + "_p50_ms"] = to_digits(*latency ? (*latency)->p50 : std::nullopt, 6);
    out[std::string(name) + "_p99_ms"] = to_digits(*latency ? (*latency)->p99 : std::nullopt, 6);
  }
  if (planning::is_imported(point)) return out;
  json::object& settings = out["settings"].emplace_object();
  for (const auto& [key, value] : point.deployment.settings) settings[key] = value;
  json::object& absent = out["absent"].emplace_object();
  for (const auto& [key, reason] : absences(point)) absent[key] = reason;
  return out;
}

json::object scatter_json(planning::Points points, const planning::Places& group,
                          const planning::Study* study, const records::Catalog& catalog,
                          const ScatterQuery& query) {
  const records::PowerModel& model = catalog.power_model;
  json::array tiers, ids, list;
  for (const auto& [tier, meaning] : catalog.tiers) tiers.emplace_back(tier);
  if (study != nullptr) {
    std::vector<ScatterMetric> metrics = scatter_metrics(*study, catalog, query.common);
    if (query.brief && query.common.x != planning::XAxis::interactivity)
      std::erase_if(metrics, [](const ScatterMetric& metric) { return !is_main_metric(metric); });
    for (const ScatterMetric& metric : metrics) ids.emplace_back(metric.id);

    const std::vector<planning::SetAside> aside = planning::set_aside(
        points, group, *study, query.selection,
        query.with_superseded ? planning::Superseded::listed : planning::Superseded::counted);
    const PointSet best = best_overall(*study);
    for (std::size_t i = 0; i < aside.size(); ++i) {
      SeriesScatter scatter(*study, study->series[i], aside[i], catalog, query);
      if (scatter.empty()) continue;
      json::object entry = series_names(study->series[i], catalog);
      entry["superseded_points"] = aside[i].superseded_points;
      entry["points"] = scatter.points_json(best);
      json::object& by_metric = entry["metrics"].emplace_object();
      for (const ScatterMetric& metric : metrics) by_metric[metric.id] = scatter.metric_json(metric);
      list.push_back(std::move(entry));
    }
  }
  json::object out{{"x", word_for(query.common.x)},
                   {"percentile", word_for(query.selection.tail)},
                   {"by_case", query.selection.by_case},
                   {"price_table", catalog.price_table},
                   {"default_tier", catalog.default_tier},
                   {"power_model_revision", model.revision},
                   {"chassis_pue", query.common.model.pue.value_or(model.chassis_pue)},
                   {"rack_pue", query.common.model.pue.value_or(model.rack_pue)}};
  out["tiers"] = std::move(tiers);
  out["metrics"] = std::move(ids);
  out["series"] = std::move(list);
  return out;
}

}  // namespace wattmark::report
