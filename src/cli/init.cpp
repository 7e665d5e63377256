#include "setup/init.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "matrix/host.hpp"
#include "workload/spec.hpp"

namespace wattmark::cli {
namespace {

struct InitOptions {
  setup::Wishes wishes;
  std::string output = "matrix.yaml";
  bool force = false, json = false;
};

}  // namespace

void add_init(Command& root) {
  Command command = root.subcommand("init", "Write a first matrix for a running server, or for a model");
  auto& options = command.options<InitOptions>();
  setup::Wishes& wishes = options.wishes;
  command.text("-o,--output", options.output, "FILE", "The matrix to write");
  command.flag("--force", options.force, "Replace that file if it exists");
  command.flag("--json", options.json, "Print JSON");

  command.section("What to measure");
  command.text("--url", wishes.server.url, "URL",
               "A running server, which is asked for its models, engine and context size");
  command.text(
      "--model", wishes.model, "NAME|PATH",
      "With --url, one of its models (default: the first). Else a GGUF file, a folder or a hub's name");
  command.text("--engine", wishes.engine, "NAME",
               "llama.cpp, vllm, sglang, atom or mock (default: the server's; llama.cpp for a GGUF file)");
  command.text("--api-key", wishes.server.api_key, "KEY",
               "To ask the server with; never written (default: OPENAI_API_KEY)");
  command.text("--ca-file", wishes.server.ca_file, "FILE",
               "Trust these certificates instead of the system's");
  command.text("--hardware", wishes.hardware, "NAME", "The accelerator, such as h100");
  command.number("--gpus", wishes.gpus, {1, 1024}, "GPUs of the server");
  command.number("--isl", wishes.isl, {1, workload::max_prompt_tokens},
                 "Input tokens (default: what suits the engine and fits)");
  command.number("--osl", wishes.osl, {1, workload::max_prompt_tokens}, "Output tokens (the same)");

  command.action([&options] {
    std::string& key = options.wishes.server.api_key;
    if (key.empty()) key = matrix::this_host().variable("OPENAI_API_KEY");
    const setup::Start start = setup::write_first_matrix(options.wishes, options.output, options.force);
    fmt::print("{}", options.json ? pretty_json(setup::to_json(start)) : setup::to_text(start));
    return exit_done;
  });
}

}  // namespace wattmark::cli
