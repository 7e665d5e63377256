#include "report/compare/contrast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "planning/history.hpp"
#include "report/compare/wording.hpp"
#include "report/json_path.hpp"

namespace wattmark::report {
namespace {

// How much two configurations must share to be paired, from all down to nothing but their kind.
enum class Likeness : std::uint8_t { track, deployment, model, workload, load, kind };

std::string likeness_key(const Result& result, Likeness likeness) {
  if (likeness == Likeness::track) return result.track;
  std::string key = name_of(result.kind);
  const auto add = [&](Likeness up_to, const std::string& part) {
    if (likeness <= up_to) key += '\n' + part;
  };
  const bool is_point = result.kind == Result::Kind::point;
  add(Likeness::load,
      is_point ? planning::label_of(result.point->pressure) : std::to_string(result.concurrency.value_or(0)));
  if (is_point) add(Likeness::workload, planning::label_of(result.point->workload));
  if (result.evaluation != nullptr) add(Likeness::kind, result.evaluation->task);
  if (result.kind == Result::Kind::figure) add(Likeness::kind, result.name);
  add(Likeness::model, result.deployment().model);
  add(Likeness::deployment,
      planning::label_of(result.deployment()) + planning::layout_label(result.deployment()));
  return key;
}

// For each track of the candidate, its place among the baseline's.
using Partners = std::map<std::size_t, std::size_t>;

// Only where each side has just one, since any other choice would be a guess.
Partners partners_by(const std::vector<ResultList>& before, const std::vector<ResultList>& after,
                     Likeness likeness) {
  std::map<std::string, std::pair<std::vector<std::size_t>, std::vector<std::size_t>>> alike;
  for (std::size_t at = 0; at < before.size(); ++at)
    alike[likeness_key(*before[at].back(), likeness)].first.push_back(at);
  for (std::size_t at = 0; at < after.size(); ++at)
    alike[likeness_key(*after[at].back(), likeness)].second.push_back(at);
  Partners partners;
  for (const auto& [_, sides] : alike) {
    if (sides.first.size() == 1 && sides.second.size() == 1)
      partners[sides.second.front()] = sides.first.front();
  }
  return partners;
}

// If the sides share any configuration, a new one must not pass for one that went missing.
Partners partners_of(const std::vector<ResultList>& before, const std::vector<ResultList>& after,
                     bool exact) {
  Partners partners = partners_by(before, after, Likeness::track);
  if (exact || !partners.empty()) return partners;
  for (const Likeness likeness :
       {Likeness::deployment, Likeness::model, Likeness::workload, Likeness::load, Likeness::kind}) {
    for (const auto& found : partners_by(before, after, likeness)) {
      if (std::ranges::none_of(partners, [&](const auto& taken) { return taken.second == found.second; }))
        partners.insert(found);
    }
  }
  return partners;
}

// A search picks its own load levels, and overloads some on purpose.
bool is_probe(const ResultList& track) {
  return track.back()->point != nullptr && !planning::search_role(*track.back()->point).empty();
}

// One measurement is no baseline for itself, so such results leave the baseline.
std::vector<Pair> pairs_of(Side& baseline, const Side& candidate) {
  const std::vector<ResultList> before = split_by_track(baseline.results),
                                after = split_by_track(candidate.results);
  const Partners partners = partners_of(before, after, baseline.rolling);
  std::vector<Pair> pairs;
  ResultList named_after;
  std::vector<bool> paired(before.size());
  std::set<const Result*> set_aside;
  const auto add = [&](const ResultList& named, const ResultList& second) {
    ResultList first = named;
    if (drop_copies(first, second) > 0) {
      set_aside.insert(named.begin(), named.end());
      for (const Result* kept : first) set_aside.erase(kept);
    }
    Pair pair = make_pair_of(first, second);
    const ResultList& either = second.empty() ? first : second;
    if (pair.status != Pair::Status::compared &&
        (is_probe(either) || (second.empty() && pair.baseline.empty())))
      return;
    if (is_probe(either)) pair.repeats_failed = false;
    pairs.push_back(std::move(pair));
    named_after.push_back(either.back());
  };
  for (std::size_t at = 0; at < after.size(); ++at) {
    const auto partner = partners.find(at);
    if (partner != partners.end()) paired[partner->second] = true;
    add(partner != partners.end() ? before[partner->second] : ResultList(), after[at]);
  }
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (!paired[at]) add(before[at], {});
  }
  baseline.copies +=
      std::erase_if(baseline.results, [&](const Result* one) { return set_aside.contains(one); });
  const std::vector<std::string> labels = labels_of(named_after);
  for (std::size_t at = 0; at < pairs.size(); ++at) pairs[at].label = labels[at];
  for (const FailedCase& failed : candidate.failed_cases)
    pairs.push_back({.label = failed.name, .status = Pair::Status::failed, .fault = failed.fault});
  return pairs;
}

std::vector<std::string> gate_faults_of(const Contrast& whole, const GateRules& gate) {
  std::vector<std::string> faults;
  for (const Pair& pair : whole.pairs) {
    const auto fault = [&](bool holds, const std::string& text) {
      if (holds) faults.push_back(fmt::format("{}: {}", pair.label, text));
    };
    fault(pair.status == Pair::Status::failed, "failed, " + pair.fault);
    fault(pair.repeats_failed, fmt::format("failed in {} of {} repeats, {}", pair.invalid_results,
                                           pair.invalid_results + pair.candidate.size(), pair.fault));
    fault(pair.status == Pair::Status::missing && !gate.allow_missing, "missing");
    fault(pair.asks_differently(), "not comparable");
    for (const Measure* measure : pair.lacking) fault(!gate.allow_missing, measure->key + " is missing");
    for (const FigureChange& figure : pair.figures) {
      if (figure.finding == Finding::worse || (figure.finding == Finding::too_noisy && gate.require_answer))
        fault(true, fmt::format("{} is {}", figure.measure->key, words_for(*figure.finding)));
    }
  }
  if (whole.finding || !faults.empty()) return faults;
  // A store that was lost between jobs, or a filter that leaves nothing, would otherwise pass every time.
  if (whole.candidate.results.empty()) {
    faults.emplace_back("the candidate has no result");
  } else if (!gate.allow_missing) {
    faults.emplace_back(whole.baseline.without_past
                            ? "there is no earlier valid run; --allow-missing lets a first run pass"
                            : "nothing could be compared");
  }
  return faults;
}

// What a gate that holds may have let through: the worst case of the first figure that is too noisy.
std::optional<std::string> loss_not_ruled_out(const Contrast& whole) {
  const FigureChange* widest = nullptr;
  const auto bad_end = [](const FigureChange& figure) {
    return figure.measure->better > 0 ? figure.interval.low : figure.interval.high;
  };
  for (const Pair& pair : whole.pairs) {
    const auto noisy =
        std::ranges::find(pair.figures, std::optional(Finding::too_noisy), &FigureChange::finding);
    if (noisy == pair.figures.end()) continue;
    if (widest == nullptr ||
        (widest->measure == noisy->measure && std::abs(bad_end(*noisy)) > std::abs(bad_end(*widest))))
      widest = &*noisy;
  }
  if (widest == nullptr) return std::nullopt;
  const double end = bad_end(*widest);
  return fmt::format(
      "What is too noisy to tell passes the gate, so {} in {} is not ruled out. More repeats narrow "
      "that, and --fail-on-noise fails it.",
      std::isfinite(end) ? amount_text(*widest->measure, end) : std::string("any loss"),
      widest->measure->title);
}

bool rests_on_one_run(const ResultList& side) {
  return side.size() > 1 && split_by_run(side).size() == 1;
}

json::object contrast_side_json(const Side& side) {
  std::vector<std::string> runs;
  for (const ResultList& run : split_by_run(side.results)) runs.push_back(run.front()->run.id);
  json::object out{{"name", side.name}, {"results", side.results.size()}, {"copies", side.copies}};
  out["run_ids"] = text_list(runs);
  return out;
}

}  // namespace

Contrast contrast(Side baseline, Side candidate, const Rules& rules, const GateRules& gate) {
  Contrast whole{std::move(baseline), std::move(candidate), rules};
  whole.pairs = pairs_of(whole.baseline, whole.candidate);
  const auto compared =
      static_cast<double>(std::ranges::count(whole.pairs, Pair::Status::compared, &Pair::status));
  for (Pair& pair : whole.pairs) {
    if (pair.status == Pair::Status::compared) judge(pair, rules, rules.false_alarms_pct / 100 / compared);
    whole.finding = std::max(whole.finding, pair.finding);
  }
  whole.gate_faults = gate_faults_of(whole, gate);
  return whole;
}

std::vector<std::string> notes_on(const Contrast& whole) {
  std::vector<std::string> notes;
  notes.reserve(whole.baseline.notes.size() + whole.candidate.notes.size());
  for (const std::string& note : whole.baseline.notes) notes.push_back("Baseline: " + note + '.');
  for (const std::string& note : whole.candidate.notes) notes.push_back("Candidate: " + note + '.');
  if (const std::size_t copies = whole.baseline.copies + whole.candidate.copies; copies > 0)
    notes.push_back(copies_note(copies));
  const auto note = [&](const auto& holds, const std::string& text) {
    if (std::ranges::any_of(whole.pairs, holds)) notes.push_back(text);
  };
  note([](const Pair& pair) { return !pair.candidate.empty() && pair.candidate.back()->simulated; },
       "Simulated: no real model ran.");
  note(
      [](const Pair& pair) {
        return std::ranges::any_of(pair.figures, [](const FigureChange& figure) {
          return figure.finding && figure.noise == NoiseFrom::assumed;
        });
      },
      fmt::format(
          "So few results cannot show the noise between runs, so {}% is assumed for throughput (--noise). "
          "Repeats measure it (--repeats 5).",
          whole.rules.noise_pct));
  note([](const Pair& pair) { return pair.by_run; }, "The repeats of each run count as one result.");
  note(
      [](const Pair& pair) {
        return pair.finding && rests_on_one_run(pair.baseline) && rests_on_one_run(pair.candidate);
      },
      "Each side's repeats share one run, so the intervals leave out what a restart or another machine "
      "changes. "
      "Run each side again to measure that.");
  if (const auto loss = loss_not_ruled_out(whole); loss && whole.gated && whole.gate_faults.empty())
    notes.push_back(*loss);
  if (whole.finding) {
    notes.push_back(
        fmt::format("The intervals of judged figures are widened so that, all together, they call equal "
                    "systems worse at most {}% "
                    "of the time.",
                    whole.rules.false_alarms_pct));
  } else if (whole.baseline.copies > 0 && whole.baseline.results.empty()) {
    notes.emplace_back("The baseline has no measurement but the candidate's own.");
  } else if (whole.baseline.without_past) {
    notes.emplace_back("There is no earlier valid run yet.");
  } else if (whole.baseline.rolling) {
    notes.emplace_back("No earlier run has these configurations with a figure to judge.");
  } else {
    notes.emplace_back(
        "No valid results with a figure to judge pair up. If a side has several configurations at one load, "
        "name one, "
        "as in latest,case:NAME.");
  }
  return notes;
}

json::object to_json(const Contrast& whole) {
  json::object out;
  out["verdict"] = whole.finding ? json::value(name_of(*whole.finding)) : json::value();
  out["comparable"] = whole.finding && std::ranges::all_of(whole.pairs, [](const Pair& pair) {
                        return pair.obstacles.empty();
                      });
  out["gate"] = json::object{{"holds", whole.gate_faults.empty()}, {"faults", text_list(whole.gate_faults)}};
  out["baseline"] = contrast_side_json(whole.baseline);
  out["candidate"] = contrast_side_json(whole.candidate);
  out["false_alarms_pct"] = whole.rules.false_alarms_pct;
  out["assumed_noise_pct"] = whole.rules.noise_pct;
  out["notes"] = text_list(notes_on(whole));
  json::array& pairs = out["pairs"].emplace_array();
  for (const Pair& pair : whole.pairs) pairs.emplace_back(to_json(pair));
  return out;
}

}  // namespace wattmark::report
