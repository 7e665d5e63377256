#include "report/compare/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "base/text.hpp"

namespace wattmark::report {
namespace {

const Measure& measure_to_judge(std::string_view given) {
  const std::string key = lowered(trimmed(given));
  if (const Measure* found = find_measure(key); found != nullptr && found->better != 0) return *found;
  if (find_measure(key) != nullptr)
    throw InputError(fmt::format("{} cannot be judged, since neither more nor less of it is better", key),
                     "leave it out; its change is shown anyway");
  std::vector<std::string> keys;
  for (const Measure& measure : measures()) keys.push_back(measure.key);
  throw InputError(fmt::format("there is no metric '{}'", printable(given, 60)),
                   fmt::format("the nearest is '{}'", nearest_word(key, keys)));
}

double tolerance_from(std::string_view whole, std::string_view amount, ChangeIn unit) {
  const bool in_percent = amount.ends_with('%');
  const auto number = parse_double(trimmed(amount.substr(0, amount.size() - (in_percent ? 1 : 0))));
  // A bare 0.05 could be 5% or 0.05%.
  if (!number || *number < 0 || (!in_percent && (unit == ChangeIn::percent ? *number != 0 : *number > 1))) {
    throw InputError(fmt::format("--tolerance cannot be '{}'", printable(whole, 60)),
                     "write it like 5%, ttft_ms.p99=20% or score=0.02");
  }
  return unit == ChangeIn::points && in_percent ? *number / 100 : *number;
}

}  // namespace

void Rules::judge_only(std::string_view keys) {
  for (const std::string_view key : split(keys, ',')) metrics.push_back(&measure_to_judge(key));
}

void Rules::set_tolerances(std::string_view given) {
  for (const std::string_view part : split(given, ',')) {
    const std::size_t equals = part.find('=');
    const bool named = equals != std::string_view::npos;
    const std::string_view amount = trimmed(named ? part.substr(equals + 1) : part);
    const std::string family = named ? lowered(trimmed(part.substr(0, equals))) + "." : "";
    bool of_family = false;
    for (const Measure& measure : measures()) {
      if (measure.unit != ChangeIn::percent || !measure.key.starts_with(family)) continue;
      // One that was named itself keeps its own, in whatever order they come.
      if (std::ranges::count(added, &measure) == 0)
        tolerances[&measure] = tolerance_from(part, amount, measure.unit);
      of_family = true;
    }
    if (of_family) continue;
    const Measure& measure = measure_to_judge(part.substr(0, equals));
    tolerances[&measure] = tolerance_from(part, amount, measure.unit);
    added.push_back(&measure);
  }
}

double Rules::tolerance_of(const Measure& measure) const {
  const auto found = tolerances.find(&measure);
  return found == tolerances.end() ? measure.tolerance : found->second;
}

bool Rules::names(const Measure& measure) const {
  return std::ranges::count(metrics, &measure) + std::ranges::count(added, &measure) > 0;
}

std::vector<const Measure*> Rules::judged(const Result& sample, bool per_gpu,
                                          const std::function<bool(const Measure&)>& is_there) const {
  std::vector<const Measure*> chosen;
  const auto take = [&](const Measure* measure) {
    if (!is_there(*measure)) return false;
    if (std::ranges::count(chosen, measure) == 0) chosen.push_back(measure);
    return true;
  };
  const auto first_of = [&](std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      if (take(find_measure(key))) return;
    }
  };
  for (const Measure* measure : metrics) take(measure);
  if (metrics.empty()) {
    // An open loop delivers what was asked of it until it is overloaded, and then its latency tells.
    const bool paced = sample.point != nullptr &&
                       (sample.point->pressure.requests_per_s || sample.point->pressure.loop == "schedule");
    if (!paced && per_gpu) first_of({"output_tokens_per_s_per_gpu", "total_tokens_per_s_per_gpu"});
    if (!paced && !per_gpu) first_of({"output_tokens_per_s", "total_tokens_per_s", "requests_per_s"});
    first_of({"tpot_ms.p50", "tpot_ms.mean", "e2e_ms.p50", "e2e_ms.mean", "interactivity_tokens_per_s"});
    first_of({"ttft_ms.p50", "ttft_ms.mean"});
    first_of({"power.joules_per_output_token"});
    first_of({"failed_share"});
    first_of({"score", "rate", "time"});
  }
  for (const Measure* measure : added) take(measure);
  return chosen;
}

}  // namespace wattmark::report
