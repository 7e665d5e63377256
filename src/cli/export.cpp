#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "base/counted.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/label_flags.hpp"
#include "report/export_tables.hpp"
#include "store/opening.hpp"

namespace wattmark::cli {
namespace {

struct ExportFlags {
  std::string db = store::default_location, output;
  report::ExportOptions table;
  std::optional<report::ExportFormat> format;
  bool json = false, all_attempts = false;
};

void refuse_store_as_output(const std::string& path) {
  std::string start(100, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (store::has_store_header(start))
    throw InputError({path}, "this is a store", "give --output another name");
}

// The file is replaced only by a whole table.
std::uint64_t export_to_file(const store::Store& store, const ExportFlags& flags) {
  std::error_code unknown;
  const auto kind = std::filesystem::symlink_status(flags.output, unknown).type();
  const bool in_place =
      kind != std::filesystem::file_type::regular && kind != std::filesystem::file_type::not_found;
  const std::string path = in_place ? flags.output : fmt::format("{}.{}.partial", flags.output, ::getpid());
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "we"), std::fclose);
  if (!file)
    throw InputError({flags.output}, "cannot write it: " + errno_text(errno),
                     "give --output a file in a folder that exists");
  try {
    const std::uint64_t rows = report::export_table(store, flags.table, file.get());
    if (!in_place && std::rename(path.c_str(), flags.output.c_str()) != 0)
      throw system_failure("cannot write " + flags.output);
    return rows;
  } catch (...) {
    if (!in_place) std::remove(path.c_str());
    throw;
  }
}

int run_export(ExportFlags& flags) {
  using report::ExportFormat;
  if (flags.json && flags.format == ExportFormat::csv)
    throw InputError("--json and --format ask for different formats", "give only one of them");
  if (!flags.table.metrics.empty() && flags.table.table != report::ExportTable::samples)
    throw InputError("--metric is for --table samples", "add that, or leave it out");
  flags.table.format = flags.format.value_or(
      flags.json || flags.output.ends_with(".jsonl") ? ExportFormat::jsonl : ExportFormat::csv);
  if (flags.all_attempts) flags.table.attempts = store::Attempts::all;
  // Before the store is open: closing its file would drop its locks.
  std::error_code unknown;
  if (std::filesystem::is_regular_file(flags.output, unknown)) refuse_store_as_output(flags.output);

  const store::Store store(flags.db, store::Access::read_only);
  report::check_selection(store, flags.table);
  const std::uint64_t rows =
      flags.output.empty() ? report::export_table(store, flags.table, stdout) : export_to_file(store, flags);
  if (!flags.output.empty()) {
    fmt::print(stderr, "Wrote {} to {}\n", count_and_noun(rows, "row"), printable(flags.output));
  } else if (rows == 0) {
    fmt::print(stderr, "The table has no rows.\n");
  }
  return exit_done;
}

}  // namespace

void add_export(Command& root) {
  using report::ExportFormat;
  using report::ExportTable;
  Command command = root.subcommand("export", "Write points, requests or samples as a flat table");
  auto& flags = command.options<ExportFlags>();
  command.text("--db", flags.db, "FILE|URL", "The store");
  command.choice<ExportTable>("--table", flags.table.table,
                              {{"points", ExportTable::points},
                               {"requests", ExportTable::requests},
                               {"samples", ExportTable::samples}},
                              "What a row is; samples are telemetry and server metrics");
  command.choice<std::optional<ExportFormat>>(
      "--format", flags.format, {{"csv", ExportFormat::csv}, {"jsonl", ExportFormat::jsonl}},
      "How to write it (default csv, or jsonl for an output named so)");
  command.flag("--json", flags.json, "The same as --format jsonl");
  command.text("-o,--output", flags.output, "FILE", "Write it here, not to stdout");
  add_tag_flag(command, flags.table.tags);

  command.section("Filters (repeat one to widen it)");
  command.option("--point", "N,...", "Only these points", [&flags](const std::string& list) {
    for (const std::string_view word : split(list, ',')) {
      const auto id = parse_integer(trimmed(word));
      if (!id)
        throw InputError(fmt::format("--point cannot be '{}'", printable(list, 40)),
                         "give point ids, such as 3 or 3,4");
      flags.table.points.push_back(*id);
    }
  });
  command.texts("--run", flags.table.runs, "ID", "Only this run");
  command.texts("--metric", flags.table.metrics, "NAME", "Only these samples, such as power_w");
  command.flag("--all-attempts", flags.all_attempts, "Also the attempts that a later one has replaced");
  command.action([&flags] { return run_export(flags); });
}

}  // namespace wattmark::cli
