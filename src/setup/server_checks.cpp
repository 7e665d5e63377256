#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "matrix/host.hpp"
#include "setup/checks.hpp"
#include "setup/server_facts.hpp"

namespace wattmark::setup {

void check_server(const Needs& needs, const Tell& tell) {
  if (needs.url.empty()) return tell({"models", Status::skipped, "give --url to ask a running server"});
  try {
    const ServerFacts facts =
        ask_server({needs.url, matrix::this_host().variable("OPENAI_API_KEY"), needs.ca_file}, "");
    std::string detail = printable(joined(facts.models, ", "));
    if (!facts.engine.empty()) detail += ", on " + facts.engine;
    if (facts.context_tokens) detail += fmt::format(", with a context of {} tokens", *facts.context_tokens);
    tell({"models", Status::ok, detail});
  } catch (const Error& error) {
    tell({"models", Status::failed, error.problem(), error.remedy()});
  }
}

}  // namespace wattmark::setup
