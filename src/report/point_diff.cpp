#include "report/point_diff.hpp"

#include <cmath>
#include <map>

#include "base/text.hpp"
#include "planning/likeness.hpp"
#include "report/json_path.hpp"
#include "report/measures.hpp"
#include "report/regression.hpp"

namespace wattmark::report {
namespace {

using Traits = std::map<std::string, std::string>;
using TraitsBySection = std::map<std::string, Traits, std::less<>>;

void add_traits(Traits& traits, const std::string& path, const json::value& value) {
  if (const json::object* fields = value.if_object()) {
    for (const auto& field : *fields)
      add_traits(traits, (path.empty() ? "" : path + ".").append(field.key()), field.value());
  } else if (std::string text = plain_text(value); !text.empty() && text != "[]") {
    traits[path] = std::move(text);
  }
}

bool names_driver_stack(const std::string& name) {
  const std::string word = lowered(name);
  return word.find("driver") != std::string::npos || word == "rocm" || word == "cuda" ||
         word.ends_with("rocm_version") || word.ends_with("cuda_version");
}

TraitsBySection traits_of(const records::Point& point) {
  TraitsBySection traits;
  json::object deployment = to_json(point.deployment);
  for (const char* key : {"image", "fingerprint"}) add_traits(traits["image"], key, deployment[key]);
  for (const char* key : {"image", "fingerprint", "settings", "original_names"}) deployment.erase(key);
  add_traits(traits["deployment"], "", deployment);
  // A flag with no value is still a flag, so these keep empty text.
  for (const auto& [name, value] : point.deployment.settings)
    traits[names_driver_stack(name) ? "driver" : name == "image" ? "image" : "flags"][name] = value;
  for (const auto& [name, value] : point.tags) {
    names_driver_stack(name) ? traits["driver"][name] = value : traits["source"]["tag." + name] = value;
  }

  add_traits(traits["workload"], "", to_json(point.workload));
  add_traits(traits["load"], "", to_json(point.pressure));
  for (const char* path : {"extent", "warm_up", "goodput", "pacing.ramp_s", "tokenizer", "threads", "seed"}) {
    if (const json::value* value = value_at(point.plan, path)) add_traits(traits["load"], path, *value);
  }
  add_traits(traits["source"], "",
             json::object{{"case", point.case_name},
                          {"commit", point.run.commit},
                          {"branch", point.run.branch},
                          {"imported_from", point.imported_from}});
  return traits;
}

json::object section_json(std::string_view section, const Traits& before, const Traits& after) {
  Traits both = before;
  both.insert(after.begin(), after.end());
  json::array changes;
  for (const auto& entry : both) {
    const auto side = [&](const Traits& traits) {
      const auto found = traits.find(entry.first);
      return found == traits.end() ? json::value() : json::value(found->second);
    };
    if (side(before) == side(after)) continue;
    changes.emplace_back(
        json::object{{"name", entry.first}, {"baseline", side(before)}, {"value", side(after)}});
  }
  json::object out{{"section", section}, {"recorded", !both.empty()}};
  out["changes"] = std::move(changes);
  return out;
}

constexpr double least_judged_change_pct = 1;

json::array compared_figures_json(const records::Point& before, const records::Point& after) {
  json::array figures;
  for (const Measure& figure : measures()) {
    if (!figure.shown || !figure.of) continue;
    const std::optional<double> old = figure.of(before), now = figure.of(after);
    if (!old && !now) continue;
    json::object entry{{"key", figure.key}, {"baseline", or_null(old)}, {"value", or_null(now)}};
    const std::optional<double> change = change_of(now, {&old, 1}, ChangeIn::percent).amount;
    const bool moved = change ? std::abs(*change) >= least_judged_change_pct : old && now && *old != *now;
    entry["change_pct"] = or_null(change);
    entry["better"] =
        moved && figure.better != 0 ? json::value((now > old) == (figure.better > 0)) : json::value();
    figures.emplace_back(std::move(entry));
  }
  return figures;
}

}  // namespace

std::vector<std::string> obstacles_to_comparing(const records::Point& a, const records::Point& b) {
  std::vector<std::string> codes;
  const auto note = [&](bool holds, const char* code) {
    if (holds) codes.emplace_back(code);
  };
  note(a.deployment.simulated != b.deployment.simulated, "simulated");
  note(a.deployment.model != b.deployment.model, "model");
  note(to_json(a.workload) != to_json(b.workload), "workload");
  note(to_json(a.pressure) != to_json(b.pressure), "load");
  note(planning::interactivity_basis(a) != planning::interactivity_basis(b), "interactivity_basis");
  note(planning::gpus_known(a.deployment) != planning::gpus_known(b.deployment), "gpu_count");
  note(planning::is_imported(a) != planning::is_imported(b), "client");
  note(!a.summary.verdict.valid || !b.summary.verdict.valid, "invalid");
  note(a.summary.power && b.summary.power &&
           a.summary.power->power_metric_schema_version != b.summary.power->power_metric_schema_version,
       "power_schema");
  return codes;
}

json::array setup_differences(const records::Point& baseline, const records::Point& point) {
  TraitsBySection before = traits_of(baseline), after = traits_of(point);
  json::array sections;
  for (const char* section : {"flags", "image", "driver", "deployment", "workload", "load", "source"})
    sections.emplace_back(section_json(section, before[section], after[section]));
  return sections;
}

json::object diff_json(const store::StoredPoint& baseline, const store::StoredPoint& point) {
  json::object out{{"point_id", point.id}, {"baseline_id", baseline.id}};
  out["not_comparable"] = text_list(obstacles_to_comparing(baseline, point));
  out["sections"] = setup_differences(baseline, point);
  out["figures"] = compared_figures_json(baseline, point);
  return out;
}

}  // namespace wattmark::report
