#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "cli/commands.hpp"

namespace {

// vLLM takes --num_prompts for --num-prompts.
void dash_flag_names(std::span<char*> words) {
  for (char* word : words) {
    if (std::string_view(word).starts_with("--"))
      std::replace(word, word + std::strcspn(word, "="), '_', '-');
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace wattmark::cli;
  if (argc > 1 && std::string_view(argv[1]) == "bench") dash_flag_names(std::span(argv, argc));
  return run_command_line(argc, argv, [](Command& root) {
    for (const auto add : {add_init,    add_doctor, add_run,         add_matrix,  add_load,   add_search,
                           add_profile, add_bench,  add_mock,        add_mesh,    add_eval,   add_telemetry,
                           add_ingest,  add_db,     add_report,      add_compare, add_export, add_power,
                           add_plan,    add_serve,  add_export_site, add_ci,      add_node}) {
      add(root);
    }
  });
}
