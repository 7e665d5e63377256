#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/eval_run.hpp"
#include "eval/catalog.hpp"
#include "report/eval_comparison.hpp"
#include "report/eval_view.hpp"

namespace wattmark::cli {
namespace {

struct StoredScoreOptions {
  std::string db = store::default_location, task, model;
  std::optional<std::int64_t> id, other_id;
  std::optional<std::uint32_t> item;
  bool wrong = false, json = false;
};

StoredScoreOptions& stored_score_options(Command& command) {
  auto& options = command.options<StoredScoreOptions>();
  command.text("--db", options.db, "FILE|URL", "The store");
  command.flag("--json", options.json, "Print JSON");
  return options;
}

store::StoredEvaluation evaluation_with_id(const store::Store& store, std::optional<std::int64_t> id) {
  for (store::StoredEvaluation& one : store::evaluations(store, store::Attempts::all)) {
    if (one.id == id) return std::move(one);
  }
  throw InputError(fmt::format("the store has no evaluation {}", id.value_or(0)), "see 'wattmark eval list'");
}

int list_evaluations(const StoredScoreOptions& options) {
  auto evaluations = store::evaluations(store::Store(options.db, store::Access::read_only));
  std::erase_if(evaluations, [&](const store::StoredEvaluation& one) {
    return (!options.task.empty() && one.task != options.task) ||
           (!options.model.empty() && one.deployment.model != options.model);
  });
  if (options.json) {
    json::object document;
    std::ranges::transform(evaluations, std::back_inserter(document["evaluations"].emplace_array()),
                           report::evaluation_json);
    fmt::print("{}", pretty_json(document));
  } else if (evaluations.empty()) {
    fmt::print(stderr, "The store has no such evaluation. 'wattmark eval gsm8k' makes one.\n");
  } else {
    fmt::print("{}", report::terminal_table(report::evaluations_table(evaluations)));
  }
  return exit_done;
}

int show_evaluation(const StoredScoreOptions& options) {
  const store::Store store(options.db, store::Access::read_only);
  const store::StoredEvaluation evaluation = evaluation_with_id(store, options.id);
  auto items = store::evaluation_items(store, evaluation.id);
  std::erase_if(items, [&](const records::EvaluationItem& item) {
    return options.item ? item.index != options.item : options.wrong && report::is_right(item);
  });
  if (options.item && items.empty()) {
    throw InputError(fmt::format("evaluation {} has no item {}", evaluation.id, *options.item),
                     fmt::format("it has {}, counted from 0", evaluation.items));
  }
  if (options.json) {
    json::object document = report::evaluation_json(evaluation);
    std::ranges::transform(items, std::back_inserter(document["items"].emplace_array()), report::item_json);
    fmt::print("{}", pretty_json(document));
  } else if (options.item) {
    fmt::print("{}", report::item_text(items.front()));
  } else {
    fmt::print("{}{}", report::evaluation_text(evaluation),
               items.empty() ? "" : "\n" + report::terminal_table(report::items_table(items)));
  }
  return exit_done;
}

int compare_two_evaluations(const StoredScoreOptions& options) {
  const store::Store store(options.db, store::Access::read_only);
  const auto before = evaluation_with_id(store, options.id),
             after = evaluation_with_id(store, options.other_id);
  const auto comparison = report::compare_evaluations(before, store::evaluation_items(store, before.id),
                                                      after, store::evaluation_items(store, after.id));
  fmt::print("{}",
             options.json ? pretty_json(report::to_json(comparison)) : report::comparison_text(comparison));
  return exit_done;
}

struct AccuracyCatalogOptions {
  std::string file;
  eval::TestLevel level = eval::TestLevel::nightly;
  bool json = false;
};

report::Table accuracy_catalog_table(std::span<const eval::CatalogEntry> entries) {
  constexpr auto left = report::Table::Align::left;
  report::Table table{{{"Model", "", left},
                       {"Level", "", left},
                       {"Threshold"},
                       {"Baseline"},
                       {"Draft threshold"},
                       {"Form", "", left},
                       {"Shots"},
                       {"Tokens"},
                       {"Concurrency"}},
                      {{}}};
  for (const eval::CatalogEntry& entry : entries) {
    table.sections.front().rows.push_back(
        {entry.model_name, name_of(entry.level), report::four_places(entry.gate.threshold),
         report::four_places(entry.gate.baseline), report::four_places(entry.gate.draft_threshold),
         name_of(entry.settings.form), std::to_string(entry.settings.shots),
         std::to_string(entry.settings.max_tokens), std::to_string(entry.concurrency)});
  }
  return table;
}

int list_accuracy_catalog(const AccuracyCatalogOptions& options) {
  const auto entries = eval::read_catalog(options.file).up_to(options.level);
  if (entries.empty()) {
    throw Failure(fmt::format("{} has no model for level {}, so that gate would check nothing",
                              printable(options.file), name_of(options.level)),
                  "give a model that 'test_level'");
  }
  json::array models;
  for (const eval::CatalogEntry& entry : entries) {
    models.emplace_back(to_json(entry));
    for (const std::string& warning : entry.warnings) {
      fmt::print(stderr, "{}:{}: warning: {}: {}\n", printable(options.file), entry.where.line,
                 printable(entry.model_name), warning);
    }
  }
  fmt::print("{}", options.json ? pretty_json(json::object{{"models", std::move(models)}})
                                : report::terminal_table(accuracy_catalog_table(entries)));
  return exit_done;
}

void add_eval_readers(Command& eval) {
  constexpr Range ids{1};
  Command list = eval.subcommand("list", "List the stored scores, by protocol");
  auto& listed = stored_score_options(list);
  list.text("--task", listed.task, "NAME", "Only gsm8k, or swebench_lite");
  list.text("--model", listed.model, "NAME", "Only this model");
  list.action([&listed] { return list_evaluations(listed); });

  Command show = eval.subcommand("show", "Show a stored evaluation and its items");
  auto& shown = stored_score_options(show);
  show.number("id", shown.id, ids, "From 'wattmark eval list'");
  show.flag("--wrong", shown.wrong, "Only the items that did not score");
  show.number("--item", shown.item, {}, "One item's whole prompt, reply and judgement");
  show.action([&shown] { return show_evaluation(shown); });

  Command compare = eval.subcommand("compare", "Compare two evaluations of one protocol, item by item");
  auto& compared = stored_score_options(compare);
  compare.number("before", compared.id, ids, "An id from 'wattmark eval list'");
  compare.number("after", compared.other_id, ids, "Another");
  compare.action([&compared] { return compare_two_evaluations(compared); });
}

void add_eval_catalog(Command& eval) {
  using Level = eval::TestLevel;
  Command command = eval.subcommand("catalog", "Check an accuracy catalog, and list its models");
  auto& options = command.options<AccuracyCatalogOptions>();
  command.text("catalog", options.file, "FILE", "Such as ATOM's models_accuracy.json");
  command.choice("--level", options.level,
                 {{"pr", Level::pr}, {"main", Level::main}, {"nightly", Level::nightly}},
                 "The models of this level and those before it");
  command.flag("--json", options.json, "Print JSON");
  command.action([&options] { return list_accuracy_catalog(options); });
}

}  // namespace

void add_eval(Command& root) {
  Command eval = root.subcommand("eval", "Score a server's answers, and hold them to a threshold");
  add_eval_gsm8k(eval);
  add_eval_swebench(eval);
  add_eval_readers(eval);
  add_eval_catalog(eval);
}

}  // namespace wattmark::cli
