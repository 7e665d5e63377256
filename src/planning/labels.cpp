#include "planning/labels.hpp"

#include <fmt/core.h>

#include <set>

#include "base/text.hpp"

namespace wattmark::planning {
namespace {

constexpr std::size_t most_listed_settings = 3;
constexpr std::size_t longest_listed_value = 48;

std::string known_parts(std::vector<std::string> parts, std::string_view separator) {
  std::erase(parts, "");
  return joined(parts, separator);
}

std::string gpus_label(const records::Deployment& deployment) {
  if (!deployment.gpus) return deployment.hardware;
  std::string label = deployment.hardware.empty()
                          ? fmt::format("{} GPU{}", *deployment.gpus, deployment.gpus == 1U ? "" : "s")
                          : fmt::format("{} x {}", *deployment.gpus, deployment.hardware);
  if (deployment.prefill_gpus && deployment.decode_gpus) {
    label += fmt::format(" ({} prefill, {} decode)", *deployment.prefill_gpus, *deployment.decode_gpus);
  }
  return label;
}

// All that share one name.
class Family {
 public:
  void add(const Namesake& member) {
    ++size_;
    aliases_.insert(member.alias);
    for (const auto& [key, value] : member.settings) ++holders_[key][value];
  }

  std::string label(const Namesake& member) const {
    std::vector<std::string> parts, lacking;
    for (const auto& [key, by_value] : holders_) {
      if (by_value.begin()->second == size_) continue;
      (member.settings.contains(key) ? parts : lacking).push_back(setting_label(member, key));
    }
    const bool alias_is_clearer =
        parts.size() + lacking.size() > most_listed_settings && aliases_.size() == size_;
    // What it has already sets it apart, so what it lacks is named only when there is nothing else.
    if (parts.empty()) parts = std::move(lacking);
    if (alias_is_clearer && !member.alias.empty()) parts = {member.alias};
    parts.insert(parts.begin(), member.name);
    return known_parts(std::move(parts), ", ");
  }

 private:
  static std::string setting_label(const Namesake& member, const std::string& key) {
    const auto found = member.settings.find(key);
    if (found == member.settings.end()) return "no " + key;
    return found->second.empty() ? key : key + "=" + printable(found->second, longest_listed_value);
  }

  std::size_t size_ = 0;
  std::set<std::string> aliases_;
  std::map<std::string, std::map<std::string, std::size_t>> holders_;  // By key, then value.
};

}  // namespace

std::string label_of(const records::WorkloadShape& workload) {
  const auto length = [](std::optional<std::uint32_t> tokens) {
    return tokens ? std::to_string(*tokens) : "any";
  };
  const std::string lengths =
      workload.isl || workload.osl ? length(workload.isl) + "/" + length(workload.osl) : "";
  return known_parts({workload.kind, workload.source, lengths}, " ");
}

std::string label_of(const records::Pressure& pressure) {
  if (pressure.loop == "closed") {
    return pressure.concurrency ? fmt::format("{} concurrent", *pressure.concurrency) : "all at once";
  }
  std::string label = pressure.loop == "schedule" ? "schedule" : "all at once";
  if (pressure.requests_per_s) label = fmt::format("{} req/s", *pressure.requests_per_s);
  if (pressure.speedup && *pressure.speedup != 1) label += fmt::format(" at {}x", *pressure.speedup);
  if (pressure.concurrency) label += fmt::format(", cap {}", *pressure.concurrency);
  return label;
}

std::string label_of(const records::Deployment& deployment) {
  return known_parts({gpus_label(deployment), deployment.engine, deployment.precision}, " ");
}

std::vector<std::string> distinct_labels(std::span<const Namesake> things) {
  std::map<std::string, Family> families;
  for (const Namesake& thing : things) families[thing.name].add(thing);

  std::vector<std::string> labels;
  std::map<std::string, std::size_t> uses;
  for (const Namesake& thing : things) ++uses[labels.emplace_back(families[thing.name].label(thing))];

  std::map<std::string, std::size_t> seen;
  for (std::size_t i = 0; i < things.size(); ++i) {
    std::string& label = labels[i];
    if (label.empty() || uses[label] > 1) label = known_parts({label, things[i].alias}, ", ");
    if (const std::size_t nth = ++seen[label]; nth > 1) label += fmt::format(" #{}", nth);
  }
  return labels;
}

}  // namespace wattmark::planning
