#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "planning/labels.hpp"
#include "report/json_path.hpp"
#include "report/limit_checks.hpp"
#include "report/plan_keys.hpp"
#include "report/point_view.hpp"
#include "report/sizing.hpp"
#include "report/table.hpp"

namespace wattmark::report {
namespace {

using planning::Offer;
using planning::Outcome;

std::string unmet_limits_text(const Offer& offer) {
  std::vector<std::string> parts;
  const bool missed = offer.outcome == Outcome::misses_limit;
  for (const planning::LimitCheck& check : offer.checks) {
    if (check.holds || check.missed() != missed) continue;
    parts.push_back(missed ? fmt::format("{} against {}", figure_text(check.value), check.text)
                           : "no figure for " + check.text);
  }
  const std::size_t repeats = offer.setup->valid.size();
  return joined(parts, "; ") + (repeats > 1 ? fmt::format(", in the worst of {} repeats", repeats) : "");
}

std::string outcome_detail(const Offer& offer, const planning::SizeQuery& query) {
  const planning::Setup& setup = *offer.setup;
  switch (offer.outcome) {
    case Outcome::unofficial_run:
      return "an overlay is never recommended";
    case Outcome::invalid:
      return printable(joined(setup.point->summary.verdict.reasons, "; "), 120);
    case Outcome::short_probe:
      return "a search only probed it briefly";
    case Outcome::growing_queue:
      return "its queue kept growing, so the server cannot keep this up";
    case Outcome::failed_repeat:
      return failed_repeat_text(*setup.failed);
    case Outcome::misses_limit:
    case Outcome::limit_not_measured:
      return unmet_limits_text(offer);
    case Outcome::no_capacity:
      if (offer.capacity) return "it would take over a billion replicas";
      return query.unit == planning::Demand::users
                 ? "only a closed loop that reached its concurrency measures users"
                 : fmt::format("it has no figure for {}", planning::word_for(query.unit));
    case Outcome::no_gpu_count:
      return "measure it with --gpus and --hardware";
    case Outcome::no_cost:
      return "its hardware has no price; give --gpu-price or --hardware-file";
    case Outcome::no_power:
      return query.power == planning::PowerMode::modelled && offer.unmodelled
                 ? offer.unmodelled->detail
                 : "its hardware has no all-in power; give --hardware-file";
    case Outcome::over_budget:
      return fmt::format("by {} kW{}", figure_text(-*offer.fleet->budget_left_kw),
                         query.demand ? "" : " with one replica");
    case Outcome::costs_more:
      return fmt::format("by {:.1f}%", *offer.extra_cost_pct);
    case Outcome::delivers_less:
      return fmt::format("by {:.1f}%", *offer.shortfall_pct);
    case Outcome::loses_tie:
      return query.demand ? "the same cost, with no less power and no more headroom"
                          : "the same output, at no less cost";
    case Outcome::best:
      break;
  }
  return {};
}

void add_fleet_keys(json::object& out, const std::optional<planning::Fleet>& sized) {
  const planning::Fleet fleet = sized.value_or(planning::Fleet());
  const planning::Housed housed = fleet.housed.value_or(planning::Housed());
  const auto if_housed = [&](json::value value) { return fleet.housed ? std::move(value) : json::value(); };
  out["replicas"] = fleet.replicas > 0 ? json::value(fleet.replicas) : json::value();
  out["fleet_capacity"] = fleet.over_budget() ? json::value() : or_null(fleet.capacity);
  out["gpus_in_use"] = if_housed(housed.gpus_in_use);
  out["gpus"] = if_housed(housed.gpus);
  out["hosts"] = or_null(housed.hosts);
  out["racks"] = or_null(housed.racks);
  out["bought_by"] = if_housed(json::value(planning::word_for(housed.lot)));
  out["gpus_per_host"] = or_null(fleet.housing.gpus_per_host);
  out["gpus_per_rack"] = or_null(fleet.housing.gpus_per_rack);
  out["spare_replicas"] = if_housed(housed.spare_replicas);
  out["headroom_pct"] = or_null(fleet.headroom_pct);
  out["filled_headroom_pct"] = or_null(fleet.filled_headroom_pct);
  out["provisioned_kw"] = or_null(fleet.provisioned_kw);
  out["modelled_kw"] = or_null(fleet.modelled_kw);
  out["budget_left_kw"] = or_null(fleet.budget_left_kw);
  out["usd_per_gpu_hour"] = or_null(fleet.usd_per_gpu_hour);
  out["usd_per_hour"] = or_null(fleet.usd_per_hour);
}

// A cap on any time that has the wait for the first token within it.
bool caps_first_token(const Slo& slo) {
  const std::size_t dot = slo.figure.find('.');
  if (!slo.at_most || dot == std::string::npos) return false;
  const std::string name = slo.figure.substr(0, dot), statistic = slo.figure.substr(dot + 1);
  return (name.starts_with("ttft_") || name.starts_with("e2e_") || name == "first_answer_ms") &&
         (statistic.starts_with('p') || statistic == "mean" || statistic == "max");
}

// What one user of the fleet would get.
void add_user_keys(json::object& out, const Offer& offer, const planning::Study& study,
                   std::span<const Slo> slos) {
  const std::string_view statistic = study.statistic() == "median" ? "p50" : study.statistic();
  const std::size_t repeats = offer.setup->valid.size();
  const char* why_absent = repeats == 0 || offer.outcome == Outcome::unofficial_run ? "not-judged"
                           : repeats == 1                                           ? "not-recorded"
                                                                                    : "not-in-every-repeat";
  const bool limited = std::ranges::any_of(slos, caps_first_token);
  out["interactivity_tokens_per_s"] = or_null(offer.interactivity);
  out["interactivity_absent"] = text_or_null(offer.interactivity ? "" : why_absent);
  out["ttft_s"] = or_null(offer.ttft_s);
  out["ttft_statistic"] = statistic;
  out["ttft_absent"] = text_or_null(offer.ttft_s ? "" : why_absent);
  out["ttft_limited"] = limited;
  out["ttft_caution"] = text_or_null(
      limited ? ""
              : fmt::format("TTFT was not limited. To limit it to 2 s, add --slo 'ttft_ms.{}<=2000'.",
                            statistic));
}

json::object offer_json(const Offer& offer, const planning::Study& study, const records::Catalog& catalog,
                        const planning::SizeQuery& query, std::span<const Slo> slos) {
  const planning::Setup& setup = *offer.setup;
  json::array repeats;
  std::set<std::string> warnings;
  for (const store::StoredPoint* repeat : setup.valid) {
    repeats.emplace_back(repeat->id);
    if (offer.outcome == Outcome::best)
      warnings.insert(repeat->summary.verdict.warnings.begin(), repeat->summary.verdict.warnings.end());
  }

  json::object out = series_json(*setup.series, catalog);
  add_point_keys(out, *setup.point);
  out["outcome"] = planning::word_for(offer.outcome);
  out["detail"] = text_or_null(outcome_detail(offer, query));
  out["serves"] = offer.serves();
  out["leads_series"] = offer.leads_series;
  out["repeats"] = setup.valid.size();
  out["repeat_point_ids"] = std::move(repeats);
  out["limits"] = checks_json(offer.checks);
  add_user_keys(out, offer, study, slos);
  out["gpus_per_replica"] = or_null(setup.point->deployment.gpus);
  out["capacity_per_replica"] = or_null(offer.capacity);
  out["best_capacity_per_replica"] = or_null(offer.best_capacity);
  add_fleet_keys(out, offer.fleet);
  out["modelled_absent"] = offer.unmodelled ? json::value(to_json(*offer.unmodelled)) : json::value();
  out["usd_per_million_tokens"] = or_null(offer.usd_per_million_tokens);
  out["full_load_usd_per_million_tokens"] = or_null(offer.full_load_usd_per_million_tokens);
  out["extra_cost_pct"] = or_null(offer.extra_cost_pct);
  out["shortfall_pct"] = or_null(offer.shortfall_pct);
  if (offer.outcome == Outcome::best) out["warnings"] = json::array(warnings.begin(), warnings.end());
  return out;
}

// What the answer takes for granted, none of which was measured.
json::array assumptions_json(std::span<const Offer> offers, const planning::SizeQuery& query) {
  const Offer& best = offers.front();
  const planning::Fleet& fleet = *best.fleet;
  json::array list;
  const auto add_if = [&](bool applies, const char* code, const std::string& text) {
    if (applies) list.emplace_back(json::object{{"code", code}, {"text", text}});
  };
  const bool mixed_precision = std::ranges::any_of(offers, [&](const Offer& offer) {
    return offer.serves() &&
           offer.setup->point->deployment.precision != best.setup->point->deployment.precision;
  });
  add_if(best.checks.empty(), "no-limits",
         "No latency limit was given, so any speed will do: add --slo or --floor.");
  add_if(!query.demand, "full-load",
         "Every replica is busy, with requests like those measured. None stands by for a failure.");
  add_if(query.demand.has_value(), "steady-demand",
         "The demand is your peak, with requests like those measured. No replica stands by for a failure.");
  add_if(fleet.replicas > 1, "linear-scaling",
         "Replicas share the load evenly, and each serves what one did alone. Routers are not counted.");
  const bool held_closed = !best.checks.empty() && best.setup->point->pressure.loop == "closed";
  add_if(
      held_closed && !query.demand, "closed-loop-full",
      "The limits held at a fixed concurrency. Requests that arrive at random also queue, so plan on less.");
  add_if(held_closed && query.demand, "closed-loop",
         "The limits held at a fixed concurrency. Requests that arrive at random also queue, so add "
         "--headroom.");
  add_if(best.setup->valid.size() == 1, "single-run", "It was measured once, so its spread is unknown.");
  add_if(best.capacity_from_lengths, "requests-from-lengths",
         "Its source gives no requests/s, so they are output tokens/s over the nominal output length.");
  add_if(fleet.housed->lot == planning::Lot::rack, "whole-racks",
         "Whole racks are paid for and powered; --buy host pays for only the hosts in use.");
  add_if(fleet.housed->lot == planning::Lot::host, "whole-hosts",
         "Whole hosts are paid for and powered; --buy gpu pays for only the GPUs in use.");
  add_if(!fleet.housing.gpus_per_host && fleet.housed->lot == planning::Lot::gpu, "single-gpus",
         "The size of its hosts is unknown, so single GPUs are paid for.");
  add_if(fleet.housing.origin == planning::RackSize::assumed, "rack-size",
         fmt::format("A rack holds {} chassis; --gpus-per-rack gives yours.",
                     planning::assumed_chassis_per_rack));
  add_if(mixed_precision, "mixed-precision",
         fmt::format("Precisions compete on {} alone; --precision keeps to one.",
                     query.demand ? "cost" : "output"));
  return list;
}

json::object sized_study_json(const SizedStudy& sized, const records::Catalog& catalog,
                              const planning::SizeQuery& query, std::span<const Slo> slos, Listed listed) {
  const auto check_slos = [&](const store::StoredPoint& point) {
    return checks_of(slos, sized.figures.at(point.id));
  };
  const std::vector<Offer> offers = size_fleets(*sized.study, sized.setups, catalog, query, check_slos);
  const bool answered = !offers.empty() && offers.front().serves();
  json::array others;
  std::map<Outcome, std::size_t> counts;
  for (const Offer& offer : offers) {
    ++counts[offer.outcome];
    if (offer.outcome != Outcome::best && (listed == Listed::every_setup || offer.leads_series))
      others.emplace_back(offer_json(offer, *sized.study, catalog, query, slos));
  }
  const std::optional<planning::NextPoint> next = next_point(offers, catalog, query);

  json::object out = study_json(*sized.study);
  out["best"] =
      answered ? json::value(offer_json(offers.front(), *sized.study, catalog, query, slos)) : json::value();
  out["reason"] = text_or_null(
      answered ? "" : planning::word_for(offers.empty() ? Outcome::invalid : offers.front().outcome));
  out["assumptions"] = answered ? assumptions_json(offers, query) : json::array();
  out["next_point"] = next ? json::value(next_point_json(*next, catalog)) : json::value();
  out["setups"] = offers.size();
  json::object& outcomes = out["outcomes"].emplace_object();
  for (auto count = counts.rbegin(); count != counts.rend(); ++count)
    outcomes[planning::word_for(count->first)] = count->second;
  out["others"] = std::move(others);
  return out;
}

}  // namespace

SizedStudy::SizedStudy(planning::Points points, const planning::Study& of,
                       const planning::Selection& selection)
    : study(&of), setups(setups_of(points, of, selection)) {
  for (const planning::Setup& setup : setups) {
    for (const store::StoredPoint* repeat : setup.valid) figures.emplace(repeat->id, point_json(*repeat));
  }
}

json::object size_json(std::span<const SizedStudy> studies, const records::Catalog& catalog,
                       const planning::SizeQuery& query, std::span<const Slo> slos, Listed listed) {
  const planning::SizeQuery resolved = query.resolved(catalog);
  json::object inputs = tariff_json(resolved.tariff, catalog);
  inputs["demand"] = or_null(resolved.demand);
  inputs["demand_unit"] = planning::word_for(resolved.unit);
  inputs["least_headroom_pct"] = resolved.headroom_pct;
  json::array& limits = inputs["slos"].emplace_array();
  for (const Slo& slo : slos) limits.emplace_back(slo.text());
  inputs["floor_tokens_per_s"] = or_null(resolved.floor_tokens_per_s);
  inputs["power_budget_w"] = or_null(resolved.budget_w);
  inputs["power"] = planning::word_for(resolved.power);
  inputs["buy"] = planning::word_for(resolved.lot);
  inputs["tokens"] = planning::word_for(*resolved.tokens);
  inputs["reserve"] = catalog.power_model.planning_reserve;
  add_model_inputs(inputs, resolved.model, catalog);

  json::object out;
  out["plan"] = "size";
  out["inputs"] = std::move(inputs);
  json::array& list = out["studies"].emplace_array();
  for (const SizedStudy& sized : studies)
    list.emplace_back(sized_study_json(sized, catalog, resolved, slos, listed));
  out["racks"].emplace_array();
  return out;
}

}  // namespace wattmark::report
