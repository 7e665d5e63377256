#include "report/compare/side.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/replace.hpp"
#include "base/text.hpp"
#include "planning/likeness.hpp"
#include "planning/selection.hpp"
#include "report/point_tracks.hpp"

namespace wattmark::report {
namespace {

constexpr std::array term_kinds{"point", "run",  "case",     "commit", "branch",   "evaluation",
                                "model", "date", "hardware", "engine", "precision"};
constexpr std::size_t kinds_of_bare_words = 5;
constexpr std::size_t shortest_commit = 4;
constexpr std::string_view rolling_prefix = "last:";

// A matrix names a flag with its role, as in "server --max-num-seqs"; the user may leave out both.
bool names_setting(std::string_view name, std::string_view key) {
  const std::string_view flag = key.substr(key.rfind(' ') + 1);
  const std::string_view bare = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
  return name == key || name == flag ||
         with_all_replaced(std::string(name), "_", "-") == with_all_replaced(std::string(bare), "_", "-");
}

// A sweep names its cases after what varies, as in "batch/tp=8,max_num_seqs=16", whatever flag that becomes.
bool is_swept_in(std::string_view case_name, const std::string& assignment) {
  return ('/' + with_all_replaced(case_name, ",", "/") + '/').find('/' + assignment + '/') !=
         std::string::npos;
}

struct Term {
  std::string kind, word;  // For NAME=VALUE, the kind is "NAME=".

  bool fits(const Result& result) const {
    const records::Deployment& deployment = result.deployment();
    const auto like = [&](std::string_view name) {
      return !name.empty() && planning::any_glob_matches({word}, std::string(name));
    };
    if (kind == "point") return result.point != nullptr && parse_integer(word) == result.point->id;
    if (kind == "evaluation")
      return result.evaluation != nullptr && parse_integer(word) == result.evaluation->id;
    if (kind == "run")
      return planning::names_run(word, result.run) || result.run.url.ends_with("/runs/" + word);
    if (kind == "commit")
      return word.size() >= shortest_commit && lowered(result.run.commit).starts_with(lowered(word));
    if (kind == "date")
      return planning::day_label(result.date) == planning::day_label(planning::parse_day(word));
    if (kind == "case") return like(result.case_name()) || like(result.name);
    if (kind == "branch") return like(result.run.branch);
    if (kind == "model") return like(deployment.model);
    if (kind == "hardware") return like(deployment.hardware);
    if (kind == "engine") return like(deployment.engine);
    if (kind == "precision") return like(deployment.precision);
    const auto is_it = [&](const auto& setting) {
      return setting.second == word &&
             names_setting(std::string_view(kind).substr(0, kind.size() - 1), setting.first);
    };
    return std::ranges::any_of(deployment.settings, is_it) || is_swept_in(result.case_name(), kind + word) ||
           (kind == "image=" && deployment.image == word) ||
           (result.point != nullptr && std::ranges::any_of(result.point->tags, is_it));
  }

  bool fits(const FailedCase& failed) const {
    return (kind == "run" && failed.run_id == word) ||
           (kind == "case" && planning::any_glob_matches({word}, failed.name)) ||
           (kind.ends_with('=') && is_swept_in(failed.name, kind + word));
  }

  bool fits_any(const ResultSet& set, const ResultList& all) const {
    return std::ranges::any_of(all, [&](const Result* result) { return fits(*result); }) ||
           std::ranges::any_of(set.failed_cases(), [&](const FailedCase& failed) { return fits(failed); });
  }
};

// A run that failed before its first result is a run all the same, or an older one would pass for it.
Term recent_run(const ResultSet& set, const ResultList& all, std::string_view word) {
  std::map<std::string, std::optional<WallTime>> dates;
  for (const FailedCase& failed : set.failed_cases()) dates[failed.run_id] = failed.run_date;
  for (const Result* result : all) {
    std::optional<WallTime>& date = dates[result->run.id];
    date = std::max({date, result->run.date, result->date});
  }
  std::vector<records::Run> runs;
  runs.reserve(dates.size());
  for (const auto& [id, date] : dates) runs.push_back({.id = id, .date = date});
  std::ranges::sort(runs, records::is_older);
  const std::size_t back = word == "latest" ? 1 : 2;
  if (runs.size() < back) {
    throw InputError(
        fmt::format("there is no {} run, as the results are of {}", word, runs.empty() ? "none" : "one"),
        "check --db and the filters; `wattmark report` lists what is stored");
  }
  return {"run", runs[runs.size() - back].id};
}

InputError nothing_named(std::string_view text) {
  return {fmt::format("'{}' names no file and no result", printable(text, 80)),
          "give a path, latest, previous, or a point, run, commit, case or NAME=VALUE that `wattmark report` "
          "shows"};
}

Term bare_term(const ResultSet& set, const ResultList& all, std::string_view word) {
  std::vector<std::string> spellings;
  Term found;
  for (std::size_t at = 0; at < kinds_of_bare_words; ++at) {
    const Term term{term_kinds[at], std::string(word)};
    if (!term.fits_any(set, all)) continue;
    spellings.push_back(fmt::format("{}:{}", term.kind, printable(word, 80)));
    found = term;
  }
  if (spellings.empty()) throw nothing_named(word);
  if (spellings.size() == 1) return found;
  throw InputError(fmt::format("'{}' could name several things", printable(word, 80)),
                   "write " + joined(spellings, " or "));
}

void require_one_commit(const ResultList& all, const Term& term) {
  std::string longest;
  for (const Result* result : all) {
    if (!term.fits(*result)) continue;
    const std::string commit = lowered(result->run.commit);
    if (!commit.starts_with(longest) && !longest.starts_with(commit))
      throw InputError(fmt::format("several commits start with {}", printable(term.word)),
                       "give more of its digits");
    if (commit.size() > longest.size()) longest = commit;
  }
}

std::vector<Term> parse_terms(const ResultSet& set, const ResultList& all, std::string_view text) {
  std::vector<Term> terms;
  if (text.empty()) return terms;
  std::string last_kind;  // "point:1,2" names two points.
  for (const std::string_view given : split(text, ',')) {
    const std::string_view part = trimmed(given);
    const std::size_t colon = part.find(':'), equals = part.find('=');
    const std::string kind(part.substr(0, colon));
    if (colon != std::string_view::npos && std::ranges::find(term_kinds, kind) != term_kinds.end()) {
      terms.push_back({last_kind = kind, std::string(part.substr(colon + 1))});
    } else if (equals != std::string_view::npos) {
      terms.push_back({std::string(part.substr(0, equals + 1)), std::string(part.substr(equals + 1))});
    } else if (part == "latest" || part == "previous") {
      terms.push_back(recent_run(set, all, part));
    } else {
      terms.push_back(last_kind.empty() ? bare_term(set, all, part) : Term{last_kind, std::string(part)});
    }
    if (!terms.back().fits_any(set, all)) throw nothing_named(part);
    if (terms.back().kind == "commit") require_one_commit(all, terms.back());
  }
  return terms;
}

template <class Thing>
bool fits_terms(const std::vector<Term>& terms, const Thing& thing) {
  return std::ranges::all_of(terms, [&](const Term& wanted) {
    return std::ranges::any_of(
        terms, [&](const Term& term) { return term.kind == wanted.kind && term.fits(thing); });
  });
}

Side side_with(const ResultSet& set, ResultList all, const std::vector<Term>& terms) {
  Side side{.results = std::move(all)};
  std::erase_if(side.results, [&](const Result* result) { return !fits_terms(terms, *result); });
  const bool names_runs = std::ranges::any_of(terms, [](const Term& term) { return term.kind == "run"; });
  const bool names_cases = std::ranges::any_of(terms, [](const Term& term) { return term.kind == "case"; });
  const bool whole_runs = std::ranges::all_of(terms, [](const Term& term) {
    return term.kind == "run" || term.kind == "case" || term.kind == "commit" || term.kind == "branch";
  });
  const ResultList& results = side.results;
  const Result* newest = results.empty()
                             ? nullptr
                             : std::ranges::max(results, [](auto* a, auto* b) { return is_earlier(*a, *b); });
  for (const FailedCase& failed : set.failed_cases()) {
    const bool of_newest_run =
        whole_runs && !names_runs && !names_cases && newest != nullptr && newest->run.id == failed.run_id;
    // A case that was run again since then is judged by that.
    const bool still_stands =
        names_runs || newest == nullptr || newest->run.id == failed.run_id || newest->date <= failed.run_date;
    if (of_newest_run || (still_stands && fits_terms(terms, failed))) side.failed_cases.push_back(failed);
  }
  return side;
}

bool is_repeat_of(const Result& a, const Result& b) {
  return a.run.commit == b.run.commit && a.deployment().image == b.deployment().image &&
         a.deployment().settings == b.deployment().settings && is_asked_alike(a, b);
}

// A copy stands for its measurement if the side lacks the original, but its commit was not what ran.
Side counted_once(const ResultSet& set, Side side) {
  side.copies = drop_copies(side.results);
  ResultList firsts = set.all();
  if (drop_copies(firsts) == 0) return side;
  const std::set<const Result*> originals(firsts.begin(), firsts.end());
  const auto republished =
      std::ranges::count_if(side.results, [&](const Result* result) { return !originals.contains(result); });
  if (republished > 0)
    side.notes.push_back(
        fmt::format("some results were measured for an earlier run, and republished ({})", republished));
  return side;
}

// The results before the candidate that may serve as its baseline.
ResultList results_before_side(ResultList results, const Side& candidate) {
  std::set<std::string_view> own_runs;
  std::optional<WallTime> start;
  const auto note = [&](std::string_view run, std::optional<WallTime> date) {
    if (!run.empty()) own_runs.insert(run);
    if (date && (!start || date < start)) start = date;
  };
  // A file gives a point's time to the second, and its run's more exactly.
  for (const Result* result : candidate.results)
    note(result->run.id, std::max(result->date, result->run.date));
  for (const FailedCase& failed : candidate.failed_cases) note(failed.run_id, failed.run_date);
  std::erase_if(results, [&](const Result* result) {
    return !result->valid || result->run.unofficial || !result->date || (start && result->date >= start) ||
           own_runs.contains(result->run.id);
  });
  return results;
}

}  // namespace

Side named_results(const ResultSet& set, std::string_view text) {
  const ResultList all = set.all();
  Side side = side_with(set, all, parse_terms(set, all, text));
  if (side.results.empty() && side.failed_cases.empty() && !text.empty())
    throw InputError(fmt::format("no result fits all of '{}'", printable(text, 80)),
                     "leave out one of its terms");
  return side;
}

Side named_side(const ResultSet& set, std::string_view text) {
  Side side = named_results(set, text);
  // What is listed by number is meant as it is.
  if (text.starts_with("point:") || text.starts_with("evaluation:") ||
      (!text.empty() && text.find_first_not_of("0123456789, ") == std::string_view::npos))
    return counted_once(set, std::move(side));
  const std::size_t named = side.results.size();
  for (const ResultList& track : split_by_track(std::exchange(side.results, {}))) {
    std::ranges::copy_if(track, std::back_inserter(side.results),
                         [&](const Result* result) { return is_repeat_of(*result, *track.back()); });
  }
  if (side.results.size() < named) {
    side.notes.push_back(fmt::format("older results with another commit, image or setting are left out ({})",
                                     named - side.results.size()));
  }
  return counted_once(set, std::move(side));
}

bool is_rolling(std::string_view terms) {
  return terms.starts_with(rolling_prefix);
}

Side rolling_baseline(const ResultSet& set, std::string_view text, const Side& candidate,
                      const Rules& rules) {
  const std::size_t comma = std::min(text.find(','), text.size());
  const std::int64_t count = parse_integer(text.substr(0, comma).substr(rolling_prefix.size())).value_or(0);
  if (count < 1)
    throw InputError(fmt::format("the baseline cannot be '{}'", printable(text, 40)), "write it like last:7");
  const ResultList earlier = results_before_side(
      named_results(set, text.substr(std::min(comma + 1, text.size()))).results, candidate);
  const std::vector<ResultList> runs = split_by_run(earlier);
  ResultList distinct = earlier;
  drop_copies(distinct, candidate.results);
  const std::set<const Result*> countable(distinct.begin(), distinct.end());

  Side side{.rolling = true, .without_past = runs.empty()};
  std::map<std::string_view, const Result*> wanted;
  for (const Result* result : candidate.results) {
    if (rules.same_hardware || result->kind != Result::Kind::point ||
        !is_of_unknown_machine(*result->point)) {
      wanted[result->track] = result;
    } else if (side.notes.empty()) {
      side.notes.emplace_back(
          "imported points with no hardware get no baseline; --same-hardware gives them one");
    }
  }
  std::set<std::string_view> measured;
  for (const Result* result : candidate.results) measured.insert(result->track);

  std::map<std::string_view, std::int64_t> runs_taken;
  std::map<std::string_view, std::set<const ResultList*>> runs_with_other;
  ResultList others;
  std::int64_t matching_runs = 0;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    std::set<std::string_view> taken;
    const bool matches =
        std::ranges::any_of(*run, [&](const Result* one) { return wanted.contains(one->track); });
    const bool is_recent = matches && matching_runs < count;
    matching_runs += is_recent ? 1 : 0;
    for (const Result* result : *run) {
      if (const auto found = wanted.find(result->track); found != wanted.end()) {
        if (runs_taken[result->track] == count || !is_asked_alike(*result, *found->second)) continue;
        if (!countable.contains(result)) {
          ++side.copies;
          continue;
        }
        side.results.push_back(result);
        taken.insert(result->track);
      } else if (is_recent && !measured.contains(result->track)) {
        runs_with_other[result->track].insert(&*run);
        others.push_back(result);
      }
    }
    for (const std::string_view track : taken) ++runs_taken[track];
  }
  std::ranges::copy_if(others, std::back_inserter(side.results), [&](const Result* result) {
    return 2 * std::ssize(runs_with_other[result->track]) > matching_runs;
  });
  return side;
}

}  // namespace wattmark::report
