#include "sweep/search/goal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace wattmark::sweep::search {
namespace {

bool is_power(const report::Slo& limit) {
  return limit.figure.starts_with("power.");
}

void require_figure(const report::Slo& limit, const load::Plan& plan, bool has_power, bool has_gpus) {
  const std::string& figure = limit.figure;
  const auto require = [&](bool present, std::string_view need, std::string remedy) {
    if (!present) throw InputError(fmt::format("the limit on {} needs {}", figure, need), std::move(remedy));
  };
  const bool of_stream = (figure.find("_ms.") != std::string::npos && !figure.starts_with("e2e_")) ||
                         figure.starts_with("interactivity");
  require(!of_stream || plan.target.stream, "streamed replies", "stream them, or limit e2e_ms");
  require(!figure.starts_with("goodput") || plan.goodput.any(), "to know which requests are good",
          "add --goodput ttft_ms=500,tpot_ms=50, or 'benchmark.goodput' in a matrix");
  require(!is_power(limit) || has_power, "power to be measured",
          "add --power-gpus all, or 'power.record' in a matrix; a simulated server has none");
  require(!(figure.ends_with("_gpu") || figure.ends_with("gpus")) || has_gpus, "the number of GPUs",
          "add --gpus, or 'gpus' in a matrix");
}

}  // namespace

std::optional<double> percent_of(const report::Slo& limit) {
  const auto at = limit.figure.find("_ms.p");
  if (at == std::string::npos) return std::nullopt;
  const auto digits = parse_double(std::string_view(limit.figure).substr(at + 5));
  return digits > 100.0 ? std::optional(*digits / 10) : digits;
}

std::optional<double> allowed_share(const report::Slo& limit) {
  if (limit.figure == report::error_share && limit.at_most) return limit.limit;
  if (limit.figure == report::goodput_share && !limit.at_most) return 1 - limit.limit;
  return std::nullopt;
}

double Goal::first_load() const {
  return std::min(start.value_or(1), top_load());
}

double Goal::top_load() const {
  return max.value_or(is_open() ? 1e7 : load::max_concurrency);
}

bool Goal::limits_power() const {
  return std::ranges::any_of(limits, is_power);
}

double Goal::rarest_share() const {
  constexpr double unstated = 0.01, least = 1e-4;
  double rarest = 0.5;
  for (const report::Slo& limit : limits) {
    if (const auto percent = percent_of(limit)) rarest = std::min(rarest, 1 - *percent / 100);
    if (const auto share = allowed_share(limit)) rarest = std::min(rarest, *share > 0 ? *share : unstated);
    if (limit.figure.ends_with(".max") || limit.figure == "requests.failed")
      rarest = std::min(rarest, unstated);
  }
  return std::max(rarest, least);
}

std::string Goal::label_of(double load) const {
  return is_open() ? fmt::format("{} requests/s", load) : fmt::format("concurrency {}", load);
}

Goal make_goal(const matrix::SearchAsk& ask, const load::Plan& plan, bool has_power, bool has_gpus) {
  Goal goal{ask};
  goal.goodput = plan.goodput;
  goal.max_failure_share = plan.max_failure_share;
  goal.even_arrivals = plan.pacing.arrivals == load::Arrivals::constant;
  goal.ramp_s = plan.pacing.ramp_s;
  goal.fixed_length = plan.extent.any();
  for (const auto& [text, where] : ask.slo) {
    try {
      for (report::Slo& limit : report::parse_slos(text)) {
        require_figure(limit, plan, has_power, has_gpus);
        if (limit.figure == report::error_share && limit.at_most)
          goal.max_failure_share = std::max(goal.max_failure_share, limit.limit);
        goal.limits.push_back(std::move(limit));
      }
    } catch (const InputError& error) {
      throw InputError(where, error.problem(), error.remedy());
    }
  }
  if (plan.pacing.fixed_schedule)
    throw InputError("a search sets the load itself, so it cannot follow a trace's schedule",
                     "drop the schedule");
  if (goal.is_open() && goal.ramp_s > 0)
    throw InputError("a ramp would hide whether a rate makes the queue grow",
                     "drop the ramp, or search over concurrency");
  return goal;
}

}  // namespace wattmark::sweep::search
