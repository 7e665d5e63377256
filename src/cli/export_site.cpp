#include <fmt/core.h>

#include <cstdio>

#include "api/site.hpp"
#include "cli/commands.hpp"
#include "cli/power_flags.hpp"

namespace wattmark::cli {
namespace {

struct SiteOptions {
  std::string target;
  std::string db = store::default_location;
  PowerFlags power;
  bool json = false;
};

int export_site(const SiteOptions& options) {
  api::Settings settings{options.db, WATTMARK_VERSION, options.power.catalog(),
                         options.power.model_options()};
  const bool single = lowered(options.target).ends_with(".html");
  const api::SiteSummary site = single ? api::write_single_page(std::move(settings), options.target)
                                       : api::write_site_folder(std::move(settings), options.target);
  for (const std::string& failure : site.failures) fmt::print(stderr, "warning: {}\n", printable(failure));
  const std::string page = single ? options.target : options.target + "/index.html";
  if (options.json) {
    fmt::print("{}", pretty_json(json::object{{"page", page},
                                              {"files", site.files},
                                              {"size_bytes", site.bytes},
                                              {"answers", site.answers},
                                              {"failed_answers", site.failures.size()}}));
  } else {
    fmt::print("Wrote {:.1f} MB. Open {}\n", static_cast<double>(site.bytes) / 1e6, printable(page, 4096));
  }
  return exit_done;
}

}  // namespace

void add_export_site(Command& root) {
  auto command = root.subcommand("export-site", "Write the dashboard as files that need no server");
  auto& options = command.options<SiteOptions>();
  command.text("target", options.target, "DIR|FILE.html",
               "A folder for GitHub Pages, or a single file to mail");
  command.text("--db", options.db, "FILE|URL", "The store to read");
  options.power.add_to(command);
  command.flag("--json", options.json, "Print what was written as JSON");
  command.action([&options] { return export_site(options); });
}

}  // namespace wattmark::cli
