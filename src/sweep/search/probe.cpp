#include "sweep/search/probe.hpp"

#include <algorithm>

#include "base/json_fields.hpp"

namespace wattmark::sweep::search {

BOOST_DESCRIBE_ENUM(Role, scout, trial, curve)
BOOST_DESCRIBE_ENUM(Obstacle, none, failures, client_bound, figure_absent, invalid, server_lost, token_cap,
                    interrupted)
BOOST_DESCRIBE_STRUCT(Reading, (), (value, low, high, margin, error, too_light))
BOOST_DESCRIBE_STRUCT(Probe, (),
                      (number, resumed, role, load, conversations, length, readings, obstacle, problem,
                       completed, failed, latency_s, overlapped, offered, capacity, output_tokens_per_s,
                       interactivity_tokens_per_s, server_s, tokens))

double Probe::margin() const {
  double worst = capacity ? 1 : -1;
  for (const Reading& reading : readings) {
    if (!reading.too_light) worst = std::max(worst, reading.margin);
  }
  return worst;
}

bool Probe::holds() const {
  return is_clean() && margin() <= 0 && std::ranges::none_of(readings, &Reading::too_light);
}

const char* name_of(Role role) {
  return boost::describe::enum_to_string(role, "");
}

json::value to_json(Probes probes) {
  return fields_to_json(std::vector<Probe>(probes.begin(), probes.end()));
}

std::vector<Probe> probes_from(const json::value& list) {
  std::vector<Probe> probes;
  fields_from_json(list, probes);
  return probes;
}

void attach(const Probe& probe, records::Point& point) {
  point.plan["search"] = fields_to_json(probe);
}

std::optional<Probe> probe_of(const store::StoredPoint& point) {
  const json::value* record = point.plan.if_contains("search");
  if (record == nullptr) return std::nullopt;
  Probe probe;
  try {
    fields_from_json(*record, probe);
  } catch (const std::exception&) {
    return std::nullopt;
  }
  probe.point_id = point.id;
  return probe;
}

void forget_obstacles(std::vector<Probe>& probes) {
  std::erase_if(probes, [](const Probe& probe) { return !probe.is_clean() || probe.completed == 0; });
  while (!probes.empty() && probes.back().failed > 0) probes.pop_back();
}

void replay(const Probe& probe, std::vector<Probe>& probes) {
  if (probe.number == 1) probes.clear();
  if (probe.resumed) forget_obstacles(probes);
  probes.push_back(probe);
}

}  // namespace wattmark::sweep::search
