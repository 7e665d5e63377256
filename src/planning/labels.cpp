#include "planning/labels.hpp"

#include <fmt/core.h>

#include <set>

#include "base/counted.hpp"
#include "base/text.hpp"
#include "planning/likeness.hpp"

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
                          ? count_and_noun(*deployment.gpus, "GPU")
                          : fmt::format("{} x {}", *deployment.gpus, deployment.hardware);
  if (deployment.prefill_gpus && deployment.decode_gpus) {
    label += fmt::format(" ({} prefill, {} decode)", *deployment.prefill_gpus, *deployment.decode_gpus);
  }
  return label;
}

std::string role_label(const records::Parallelism& role) {
  const auto part = [](const char* name, std::optional<std::uint32_t> size, std::uint32_t least) {
    return size >= least ? fmt::format("{}{}", name, *size) : "";
  };
  const std::string engine = known_parts(
      {part("TP", role.tp, 1), part("EP", role.ep, 2), part("PP", role.pp, 2), part("DCP", role.dcp, 2),
       part("PCP", role.pcp, 2), role.dp_attention == true ? "DPA" : ""},
      " ");
  return role.workers > 1U && !engine.empty() ? fmt::format("{} x {}", *role.workers, engine) : engine;
}

std::string overlay_label(const records::Run& run) {
  if (!run.unofficial) return {};
  return fmt::format("(unofficial: {})", run.branch.empty() ? label_of(run) : run.branch);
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

std::string layout_label(const records::Deployment& deployment) {
  const records::Topology& topology = deployment.topology;
  std::string gpus, roles = role_label(topology.decode);
  if (deployment.prefill_gpus && deployment.decode_gpus) {
    gpus = fmt::format("{} + {} GPUs", *deployment.prefill_gpus, *deployment.decode_gpus);
  } else if (deployment.gpus) {
    gpus = gpus_label({.gpus = deployment.gpus});
  }
  if (topology.disaggregated == true) roles = known_parts({role_label(topology.prefill), roles}, " / ");
  return known_parts({gpus, roles}, ", ");
}

std::string day_label(std::optional<WallTime> date) {
  return date ? iso_utc(*date).substr(0, 10) : "";
}

bool is_named_by_hash(const records::Run& run) {
  return run.id.size() == 64 && run.id.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::string label_of(const records::Run& run) {
  const std::string id = is_named_by_hash(run) ? run.id.substr(0, 12) : run.id;
  return run.attempt > 1 ? fmt::format("{} attempt {}", id, run.attempt) : id;
}

Namesake case_name(const records::Point& point) {
  Namesake name{known_parts({label_of(point.deployment), overlay_label(point.run)}, " "),
                point.deployment.settings, point.case_name};
  name.settings.emplace("loop", point.pressure.loop);
  return name;
}

Namesake line_name(const records::Point& point) {
  const records::Deployment& d = point.deployment;
  std::vector<std::string> parts{d.hardware, d.engine, d.precision};
  if (has_fixed_lengths(point.workload)) {
    if (d.speculation != "none") parts.push_back(d.speculation);
    if (is_disaggregated(d)) parts.emplace_back("disaggregated");
    if (offloads(d)) parts.emplace_back("offload");
  }
  parts.push_back(overlay_label(point.run));
  Namesake name{known_parts(std::move(parts), " "), {{"loop", point.pressure.loop}}};
  if (name.name.empty()) name.name = "server";
  if (point.run.unofficial) name.settings["run"] = label_of(point.run);
  name.settings["source"] = is_imported(point) ? "imported" : "own";
  if (is_imported(point)) return name;
  for (const char* key : {"image", "url"}) {
    if (const auto found = d.settings.find(key); found != d.settings.end()) name.settings.insert(*found);
  }
  return name;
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
