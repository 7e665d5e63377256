#include "sweep/search/answer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json_absent.hpp"
#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "report/point_view.hpp"
#include "report/table.hpp"
#include "sweep/search/frontier.hpp"

namespace wattmark::sweep::search {

BOOST_DESCRIBE_ENUM(Status, found, at_max, unsettled, traced, nothing_holds, server_failed, client_saturated,
                    figure_absent, invalid_probe, token_cap, interrupted)

namespace {

json::value load_json(const Goal& goal, std::optional<double> load) {
  return !load || goal.is_open() ? or_null(load) : json::value(static_cast<std::uint64_t>(*load));
}

const char* result_word(const Probe& probe) {
  constexpr std::array obstacles{"",        "failures",    "client_bound", "figure_absent",
                                 "invalid", "server_lost", "token_cap",    "interrupted"};
  if (!probe.is_clean()) return obstacles.at(static_cast<std::size_t>(probe.obstacle));
  if (probe.capacity) return "queue_grows";
  if (probe.margin() > 0) return "breaks";
  return probe.holds() ? "holds" : "too_light";
}

std::string result_text(const Probe& probe) {
  std::string text = result_word(probe);
  std::ranges::replace(text, '_', ' ');
  return text;
}

std::optional<double> held_up_to(Probes probes) {
  std::optional<double> heaviest;
  for (const Probe& probe : probes) {
    if (probe.holds()) heaviest = std::max(heaviest, {probe.load});
  }
  return heaviest;
}

double server_seconds(Probes probes) {
  double seconds = 0;
  for (const Probe& probe : probes) seconds += probe.server_s;
  return seconds;
}

std::vector<const Probe*> traced_curve(const Goal& goal, Probes probes, const Outcome& outcome) {
  if (!goal.frontier) return {};
  return curve_of(probes, outcome.best.value_or(goal.limits.empty() ? goal.top_load() : 0));
}

json::object probe_json(const Goal& goal, const Probe& probe) {
  json::array limits;
  for (std::size_t at = 0; at < probe.readings.size(); ++at) {
    const Reading& reading = probe.readings[at];
    limits.push_back(json::object{{"slo", goal.limits[at].text()},
                                  {"value", or_null(reading.value)},
                                  {"low", or_null(reading.low)},
                                  {"high", or_null(reading.high)},
                                  {"holds", reading.value && goal.limits[at].allows(*reading.value)}});
  }
  json::object out{{name_of(goal.over), load_json(goal, probe.load)},
                   {"point_id", or_null(probe.point_id)},
                   {"role", name_of(probe.role)},
                   {"result", result_word(probe)},
                   {"holds", probe.holds()},
                   {"problem", text_or_null(probe.problem)},
                   {"completed", probe.completed},
                   {"failed", probe.failed},
                   {"duration_s", probe.server_s},
                   {"output_tokens_per_s", or_null(probe.output_tokens_per_s)},
                   {"interactivity_tokens_per_s", or_null(probe.interactivity_tokens_per_s)}};
  out["limits"] = std::move(limits);
  return out;
}

std::string limits_text(const Goal& goal) {
  std::vector<std::string> texts(goal.limits.size());
  std::ranges::transform(goal.limits, texts.begin(), &report::Slo::text);
  return texts.empty() ? "a steady queue" : joined(texts, " and ");
}

std::string range_text(const Outcome& outcome) {
  if (!outcome.low || !outcome.high || outcome.low == outcome.high) return "";
  return fmt::format(" (the limit lies from {} to {})", *outcome.low, *outcome.high);
}

}  // namespace

const Probe* best_probe(Probes probes, const Outcome& outcome) {
  const Probe* best = nullptr;
  for (const Probe& probe : probes) {
    if (probe.role == Role::trial && probe.is_clean() && probe.load == outcome.best &&
        (best == nullptr || probe.holds() || !best->holds())) {
      best = &probe;
    }
  }
  return best;
}

json::object answer_json(const Goal& goal, Probes probes, const Outcome& outcome) {
  json::object out{{"status", fields_to_json(outcome.status)}, {"best", nullptr}};
  if (const Probe* best = best_probe(probes, outcome)) {
    json::object& entry = out["best"].emplace_object() = probe_json(goal, *best);
    entry["low"] = load_json(goal, outcome.low);
    entry["high"] = load_json(goal, outcome.high);
  }
  out["limited_by"] = text_or_null(outcome.limited_by);
  out["cause"] = text_or_null(outcome.cause);
  out["held_up_to"] = load_json(goal, outcome.is_answer() ? std::nullopt : held_up_to(probes));
  out["over"] = name_of(goal.over);
  json::array limits, all, curve;
  for (const report::Slo& limit : goal.limits) limits.emplace_back(limit.text());
  for (const Probe& probe : probes) all.push_back(probe_json(goal, probe));
  for (const Probe* probe : traced_curve(goal, probes, outcome)) curve.push_back(probe_json(goal, *probe));
  out["slo"] = std::move(limits);
  out["server_time_s"] = server_seconds(probes);
  out["probes"] = std::move(all);
  out["frontier"] = goal.frontier ? json::value(std::move(curve)) : json::value();
  return out;
}

std::string headline(const Goal& goal, Probes probes, const Outcome& outcome) {
  const std::string limits = limits_text(goal), best = outcome.best ? goal.label_of(*outcome.best) : "";
  const auto ended = [&](std::string_view why) {
    const auto held = goal.limits.empty() ? std::nullopt : held_up_to(probes);
    return fmt::format(
        "no answer, as {}: {}{}", why, outcome.cause,
        held ? fmt::format(". The heaviest probe that held was {}", goal.label_of(*held)) : "");
  };
  switch (outcome.status) {
    case Status::found:
      return fmt::format("{} is the most that holds {}{}{}", best, limits, range_text(outcome),
                         outcome.limited_by.empty() || outcome.limited_by == limits || goal.limits.empty()
                             ? ""
                             : "; what stops it is " + outcome.limited_by);
    case Status::at_max:
      return fmt::format("{} holds {}, and is the most that was allowed; the limit lies higher", best,
                         limits);
    case Status::unsettled:
      return fmt::format(
          "{} probes did not settle it; {}", goal.max_probes,
          outcome.best ? fmt::format("{} held {}{}", best, limits, range_text(outcome)) : "no trial held");
    case Status::traced:
      return fmt::format("traced the frontier in {} points", traced_curve(goal, probes, outcome).size());
    case Status::nothing_holds:
      return fmt::format("no load holds {}{}", limits,
                         outcome.limited_by == limits ? "" : "; what stops it is " + outcome.limited_by);
    case Status::server_failed:
      return ended("the server failed");
    case Status::client_saturated:
      return ended("the client is saturated");
    case Status::figure_absent:
      return ended("a figure is absent");
    case Status::invalid_probe:
      return ended("a probe is invalid");
    case Status::token_cap:
      return ended("the tokens ran out");
    case Status::interrupted:
      break;
  }
  return ended("the search was interrupted");
}

std::string remedy_for(Probes probes, const Outcome& outcome) {
  if (outcome.status == Status::unsettled) return "allow more probes, or ask for less precision";
  if (outcome.status == Status::client_saturated)
    return "the server's limit may lie higher; use a faster client, or cap the search below that load";
  const auto was_shed = [&](std::string_view cause) {
    return outcome.cause.find(cause) != std::string::npos;
  };
  if (outcome.status == Status::server_failed && held_up_to(probes) &&
      std::ranges::count(probes, Obstacle::failures, &Probe::obstacle) > 0 &&
      (was_shed("throttled ") || was_shed("http_503 ") || was_shed("timeout "))) {
    return "if the load at which it turns requests away is what you seek, add the limit 'error_share<0.01'";
  }
  return "";
}

std::string progress_line(const Goal& goal, const Probe& probe) {
  std::vector<std::string> facts;
  for (std::size_t at = 0; at < probe.readings.size() && probe.is_clean(); ++at)
    facts.push_back(goal.limits[at].figure + " " + report::figure_text(probe.readings[at].value));
  if (goal.limits.empty() && probe.is_clean())
    facts.push_back(report::figure_text(probe.output_tokens_per_s) + " output tokens/s");
  if (!probe.problem.empty()) facts.push_back(printable(probe.problem));
  return fmt::format("{}, {}: {} ({})", goal.label_of(probe.load), name_of(probe.role), result_text(probe),
                     joined(facts, "; "));
}

std::string probe_tables(const Goal& goal, Probes probes, const Outcome& outcome) {
  using report::figure_text;
  constexpr auto left = report::Table::Align::left;
  const report::Table::Column load{goal.is_open() ? "Requests/s" : "Concurrency"};
  const auto id_of = [](const Probe& probe) {
    return probe.point_id ? std::to_string(*probe.point_id) : report::absent_mark;
  };
  report::Table table{.columns = {{"Point"}, load, {"Probe", "", left}, {"Requests"}, {"Seconds"}},
                      .sections = {{}}};
  for (const report::Slo& limit : goal.limits) table.columns.push_back({limit.figure});
  table.columns.insert(table.columns.end(), {{"Output", "tokens/s"}, {"Result", "", left}});
  for (const Probe& probe : probes) {
    std::vector<std::string> row{id_of(probe), fmt::format("{}", probe.load), name_of(probe.role),
                                 std::to_string(probe.completed + probe.failed), figure_text(probe.server_s)};
    for (std::size_t at = 0; at < goal.limits.size(); ++at)
      row.push_back(figure_text(at < probe.readings.size() ? probe.readings[at].value : std::nullopt));
    row.insert(row.end(), {figure_text(probe.output_tokens_per_s), result_text(probe)});
    table.sections.front().rows.push_back(std::move(row));
  }
  std::string text = fmt::format("{}{} probes, {} of server time\n", report::terminal_table(table),
                                 probes.size(), brief(from_seconds(server_seconds(probes))));

  const std::vector<const Probe*> curve = traced_curve(goal, probes, outcome);
  if (curve.empty()) return text;
  table = {
      .columns = {{"Point"}, load, {"Output", "tokens/s"}, {"Per user", "tokens/s"}, {"Mean reply", "s"}},
      .sections = {{"Frontier"}}};
  for (const Probe* probe : curve) {
    table.sections.front().rows.push_back(
        {id_of(*probe), fmt::format("{}", probe->load), figure_text(probe->output_tokens_per_s),
         figure_text(probe->interactivity_tokens_per_s), figure_text(probe->latency_s)});
  }
  return text + "\n" + report::terminal_table(table);
}

}  // namespace wattmark::sweep::search
