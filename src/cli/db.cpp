#include "cli/db.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "report/table.hpp"
#include "store/catalog.hpp"
#include "store/figure_counts.hpp"
#include "store/location.hpp"
#include "store/upkeep.hpp"

namespace wattmark::cli {
namespace {

int migrate_db(const DbFlags& flags) {
  const auto [from, to] = store::migrate_store(flags.db);
  const std::string name = store::display_location(flags.db);
  const std::string done = from == 0    ? fmt::format("is a new store, of schema version {}", to)
                           : from == to ? fmt::format("is up to date, at schema version {}", to)
                                        : fmt::format("went from schema version {} to {}", from, to);
  flags.print(json::object{{"store", name}, {"from_version", from}, {"to_version", to}},
              fmt::format("{} {}.\n", printable(name), done));
  return exit_done;
}

struct BackupFlags : DbFlags {
  std::string to;
  bool force = false;
};

int back_up_db(const BackupFlags& flags) {
  const store::BackedUp copy =
      store::back_up(store::Store(flags.db, store::Access::read_only), flags.to, flags.force);
  const std::string name = store::display_location(flags.to);
  flags.print(
      json::object{{"backup", name}, {"version", copy.version}, {"points", copy.points}, {"rows", copy.rows}},
      fmt::format("Copied the store, with its {}, to {}\n",
                  counted_things(static_cast<std::uint64_t>(copy.points), "points"), printable(name)));
  return exit_done;
}

int list_db_runs(const DbFlags& flags) {
  using Align = report::Table::Align;
  report::Table table{{{"Run", "", Align::left},
                       {"Attempt", ""},
                       {"Date", "", Align::left},
                       {"Points", ""},
                       {"Evaluations", ""},
                       {"Figures", ""},
                       {"Series", ""},
                       {"Logs", ""},
                       {"Failed", "rows"},
                       {"Skipped", "rows"},
                       {"Note", "", Align::left}},
                      {{}}};
  json::array list;
  const store::Store store(flags.db, store::Access::read_only);
  const auto named = figure_counts(store);
  for (const store::StoredRun& run : runs(store)) {
    // Those of an earlier attempt are not counted.
    std::optional<std::uint64_t> figures;
    if (run.highest) figures = named.contains(run.id) ? named.at(run.id).figures : 0;
    json::object entry = to_json(run), skipped;
    std::uint64_t skipped_rows = 0;
    for (const auto& [reason, count] : run.rows.skipped) {
      skipped[reason] = count;
      skipped_rows += count;
    }
    entry.insert({{"highest", run.highest},
                  {"points", run.points},
                  {"evaluations", run.evaluations},
                  {"figures", or_null(figures)},
                  {"series", run.series},
                  {"logs", run.logs},
                  {"failed_rows", run.rows.failed}});
    entry["skipped_rows"] = std::move(skipped);
    list.push_back(std::move(entry));

    std::vector<std::string> row{run.id, std::to_string(run.attempt),
                                 run.date ? iso_utc(*run.date).substr(0, 10) : report::absent_mark};
    for (const std::uint64_t count : {run.points, run.evaluations}) row.push_back(std::to_string(count));
    row.push_back(figures ? std::to_string(*figures) : report::absent_mark);
    for (const std::uint64_t count : {run.series, run.logs, run.rows.failed, skipped_rows})
      row.push_back(std::to_string(count));
    row.emplace_back(!run.highest      ? "earlier attempt"
                     : run.unofficial  ? "unofficial"
                     : run.append_only ? "append-only"
                                       : "");
    table.sections[0].rows.push_back(std::move(row));
  }
  flags.print(json::object{{"runs", list}},
              list.empty() ? "The store has no runs.\n" : terminal_table(table));
  return exit_done;
}

}  // namespace

void DbFlags::add_to(Command& command) {
  command.text("--db", db, "FILE|URL", "The store");
  command.flag("--json", json, "Print the result as JSON");
}

void DbFlags::print(const json::value& result, const std::string& text) const {
  fmt::print("{}", json ? pretty_json(result) : text);
}

std::string counted_things(std::uint64_t count, std::string_view plural) {
  if (count == 1 && !plural.ends_with("series")) plural.remove_suffix(1);
  return fmt::format("{} {}", count, plural);
}

void add_db(Command& root) {
  Command db =
      root.subcommand("db", "Look after the store: migrate, verify, back up, correct and backfill it");

  Command migrate = db.subcommand("migrate", "Create the store, or bring its schema up to date");
  auto& migrate_flags = migrate.options<DbFlags>();
  migrate_flags.add_to(migrate);
  migrate.action([&migrate_flags] { return migrate_db(migrate_flags); });

  add_db_verify(db);

  Command backup =
      db.subcommand("backup", "Copy the store, even while it is in use; this also restores or moves one");
  auto& backup_flags = backup.options<BackupFlags>();
  backup.text("destination", backup_flags.to, "FILE|URL", "A new file, or an empty PostgreSQL database");
  backup_flags.add_to(backup);
  backup.flag("--force", backup_flags.force, "Replace an earlier backup's file");
  backup.action([&backup_flags] { return back_up_db(backup_flags); });

  Command list = db.subcommand("runs", "List the runs and their attempts, with what each holds");
  auto& list_flags = list.options<DbFlags>();
  list_flags.add_to(list);
  list.action([&list_flags] { return list_db_runs(list_flags); });

  add_db_ledger(db);
  add_db_alias(db);
  add_db_backfill(db);
}

}  // namespace wattmark::cli
