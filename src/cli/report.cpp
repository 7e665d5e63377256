#include "report/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/point_filter.hpp"
#include "report/point_view.hpp"
#include "report/ranking.hpp"
#include "report/within_run.hpp"
#include "store/catalog.hpp"

namespace wattmark::cli {
namespace {

struct ReportOptions {
  std::string db = store::default_location;
  report::Format format = report::Format::table;
  report::Better better = report::Better::either;
  bool json = false, details = false, best = false;
  std::vector<report::Slo> slos;
  report::Filter filter;
};

report::Format chosen_format(const ReportOptions& options) {
  using report::Format;
  if (options.json && options.format != Format::table && options.format != Format::json) {
    throw InputError("--json and --format ask for different formats", "give only one of them");
  }
  const Format format = options.json ? Format::json : options.format;
  if (options.details && format != Format::table && format != Format::json) {
    throw InputError("--details is for the terminal",
                     "leave out --format, or use --json, which has every figure");
  }
  if (options.better != report::Better::either && format != Format::benchmark_action)
    throw InputError("--better is for --format benchmark-action", "add that, or leave it out");
  if (!options.slos.empty() && !options.best)
    throw InputError("--slo is for --best", "add that, or leave it out");
  if (options.best &&
      (options.details || (format != Format::table && format != Format::markdown && format != Format::json)))
    throw InputError("--best prints a table, Markdown or JSON", "leave out --details and any other --format");
  return format;
}

std::string details_of(const report::Report& report, const store::Store& store) {
  std::vector<std::string> parts;
  parts.reserve(report.points.size());
  for (const store::StoredPoint& point : report.points)
    parts.push_back(report::point_text(point) + report::within_run_text(report::within_run(store, point)));
  return joined(parts, "\n----\n\n");
}

int print_report(const ReportOptions& options) {
  const report::Format format = chosen_format(options);
  const store::Store store(options.db, store::Access::read_only);
  require_points(store, options.db, options.filter);
  std::vector<store::StoredPoint> points = store.points();
  const std::size_t stored = points.size();
  std::vector<records::Evaluation> evaluations;
  if (format == report::Format::job_summary || format == report::Format::benchmark_action)
    std::ranges::move(store::evaluations(store), std::back_inserter(evaluations));
  // A ranking needs the repeats that the standing point supersedes.
  report::Filter filter = options.filter;
  if (options.best) filter.latest_only = false;
  const report::Report report = report::make_report(std::move(points), filter, std::move(evaluations));
  if (report.points.empty() && stored > 0) {
    fmt::print(stderr, "The filters leave none of the store's points; it has {}.\n", stored);
  }
  if (options.best) {
    using Runs = report::Ranking::Runs;
    const report::Ranking ranking(report, options.slos,
                                  options.filter.latest_only ? Runs::newest : Runs::all);
    fmt::print("{}", ranking.render(format));
    if (!ranking.has_winner())
      fmt::print(stderr, "No valid point is within the limits, in all of its repeats.\n");
    return ranking.has_winner() ? exit_done : exit_failed;
  }
  if (format == report::Format::benchmark_action) {
    fmt::print("{}", report::benchmark_action(report, options.better));
    return exit_done;
  }
  const bool detailed = options.details && format == report::Format::table && !report.points.empty();
  fmt::print("{}", detailed ? details_of(report, store) : report::render(report, format));
  return exit_done;
}

}  // namespace

void add_report(Command& root) {
  using report::Format;
  Command command = root.subcommand("report", "Print stored results, with their curves and frontiers");
  auto& options = command.options<ReportOptions>();
  command.text("--db", options.db, "FILE|URL", "The store");
  command.choice<Format>("--format", options.format,
                         {{"table", Format::table},
                          {"markdown", Format::markdown},
                          {"csv", Format::csv},
                          {"json", Format::json},
                          {"benchmark-action", Format::benchmark_action},
                          {"job-summary", Format::job_summary}},
                         "How to print them");
  command.choice<report::Better>("--better", options.better,
                                 {{"bigger", report::Better::bigger}, {"smaller", report::Better::smaller}},
                                 "For benchmark-action: only the figures that improve in this direction");
  command.flag("--json", options.json, "The same as --format json");
  command.flag("--details", options.details, "Print each point in full, as `load` does");
  command.flag("--best", options.best,
               "Rank the cases by the most throughput that each reaches within --slo");
  command.option("--slo", "LIMIT",
                 "A limit such as 'ttft_ms.p99<500', for every repeat to hold; may be given again",
                 [&options](const std::string& text) {
                   std::ranges::move(report::parse_slos(text), std::back_inserter(options.slos));
                 });

  command.section("Filters (repeat one to widen it)");
  add_point_filter(command, options.filter);
  command.action([&options] { return print_report(options); });
}

}  // namespace wattmark::cli
