#include "store/override.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "store/derived_figures.hpp"
#include "store/evaluation_rows.hpp"
#include "store/point_merge.hpp"
#include "store/point_rows.hpp"
#include "store/run_alias.hpp"

namespace wattmark::store {
namespace {

// The names of other tools' metrics may hold dots themselves.
std::vector<std::string_view> steps_of(std::string_view path) {
  for (const std::string_view group : {"other_metrics.", "server_metrics."}) {
    if (path.starts_with(group)) return {group.substr(0, group.size() - 1), path.substr(group.size())};
  }
  return split(path, '.');
}

// With null, removes it. False if the summary cannot hold such a value there.
bool put_metric(records::Summary& summary, const std::string& path, const json::value& value) {
  json::object document = to_json(summary);
  const std::vector<std::string_view> steps = steps_of(path);
  json::object* parent = &document;
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    json::value& next = (*parent)[steps[i]];
    if (next.is_null() && !value.is_null()) next.emplace_object();
    parent = next.if_object();
    if (parent == nullptr) return false;
  }
  if (value.is_null()) {
    parent->erase(steps.back());
  } else {
    (*parent)[steps.back()] = value;
  }
  withhold_invalid_power(document);
  records::Summary edited;
  try {
    from_json(document, edited);
  } catch (const std::exception&) {
    return false;
  }
  if (!value.is_null()) std::erase(edited.unrecorded, path);
  if (!same_document(metric_of(edited, path), value)) return false;
  summary = std::move(edited);
  return true;
}

std::string& name_in(records::Deployment& deployment, const std::string& field) {
  using records::Deployment;
  static const std::map<std::string, std::string Deployment::*> names{
      {"model", &Deployment::model},
      {"hardware", &Deployment::hardware},
      {"engine", &Deployment::engine},
      {"precision", &Deployment::precision},
      {"speculation", &Deployment::speculation},
      {"offload", &Deployment::offload},
      {"image", &Deployment::image}};
  const auto found = names.find(field);
  if (found != names.end()) return deployment.*found->second;
  throw InputError(fmt::format("'{}' is not a name that an override can correct", printable(field)),
                   "use model, hardware, engine, precision, speculation, offload or image");
}

void correct_names(const LedgerEntry& entry, records::Deployment& deployment) {
  for (const auto& [field, right] : entry.names) {
    std::string& name = name_in(deployment, field);
    if (name != right && !name.empty()) deployment.original_names.emplace(field, name);
    name = right;
  }
}

}  // namespace

bool is_aimed_at(const LedgerEntry& entry, const records::Run& run, const std::string& key) {
  const Target& target = entry.target;
  return entry.kind != alias_kind && target.run_id == run.id &&
         target.attempt.value_or(run.attempt) == run.attempt &&
         (target.point_key.empty() || target.point_key == key);
}

json::value metric_of(const records::Summary& summary, const std::string& path) {
  const json::value document = to_json(summary);
  const json::value* found = &document;
  for (const std::string_view step : steps_of(path)) {
    found = member(*found, step);
    if (found == nullptr) return nullptr;
  }
  // Lists, such as the workers, are absent when they are empty.
  return found->is_array() && found->get_array().empty() ? json::value() : *found;
}

void override_point(const LedgerEntry& entry, records::Point& point) {
  correct_names(entry, point.deployment);
  const records::Summary before = point.summary;
  // Verdicts go first, since they decide which figures may stand. The point's own is a truth value.
  for (const auto& [path, value] : entry.set) {
    if (path.ends_with("valid") && (value == 0 || value == 1))
      put_metric(point.summary, path,
                 path.starts_with("power.") ? json::value(value) : json::value(value == 1));
  }
  for (const auto& [path, value] : entry.set) put_metric(point.summary, path, json::value(value));
  for (const std::string& path : entry.remove) put_metric(point.summary, path, nullptr);

  std::vector<std::string>& warnings = point.summary.verdict.warnings;
  const std::string note = fmt::format("overridden: {} (ledger entry {})", entry.reason, entry.id);
  if (std::ranges::find(warnings, note) != warnings.end())
    return;  // Its other figures have followed already.
  warnings.push_back(note);
  update_derived_figures(entry, before, point.summary);
}

std::optional<records::Point> replayed(std::span<const LedgerEntry> ledger, records::Point point) {
  std::string key = key_of(point);
  for (const LedgerEntry& entry : ledger) {
    if (!is_aimed_at(entry, point.run, key)) continue;
    if (entry.kind == "purge") return std::nullopt;
    override_point(entry, point);
    key = key_of(point);
  }
  return point;
}

bool replay_on_evaluation(std::span<const LedgerEntry> ledger, records::Evaluation& evaluation,
                          std::string& key) {
  for (const LedgerEntry& entry : ledger) {
    if (!is_aimed_at(entry, evaluation.run, key)) continue;
    if (entry.kind == "purge") return false;
    const records::Evaluation before = evaluation;
    correct_names(entry, evaluation.deployment);
    key = renamed_key(key, before, evaluation);
  }
  return true;
}

bool is_purged(std::span<const LedgerEntry> ledger, const std::string& run_id, std::uint32_t attempt,
               const std::string& point_key) {
  records::Run run;
  run.id = run_id;
  run.attempt = attempt;
  return std::ranges::any_of(ledger, [&](const LedgerEntry& entry) {
    return entry.kind == "purge" && is_aimed_at(entry, run, point_key);
  });
}

}  // namespace wattmark::store
