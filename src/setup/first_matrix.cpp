#include "setup/first_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "matrix/pool.hpp"

namespace wattmark::setup {
namespace {

bool fits_a_matrix(std::string_view text) {
  constexpr std::size_t longest_bytes = 500;  // With every byte escaped, it is still short enough for a key.
  // A variable's start, which has no escape; and what YAML takes for a line end or refuses.
  for (const char* part : {"${", "\u2028", "\u2029", "\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
    if (text.find(part) != std::string_view::npos) return false;
  }
  return printable(text, longest_bytes) == text;
}

// JSON's strings are YAML's too, and no text in one can become a key, a number or null.
std::string yaml_text(std::string_view text) {
  if (!fits_a_matrix(text)) {
    throw InputError(fmt::format("'{}' cannot stand in a matrix", printable(text, 80)),
                     "use a name of one line, with at most 500 bytes and no '${'");
  }
  std::string quoted;
  append_json_string(quoted, text);
  return quoted;
}

std::string other_models_note(const Subject& subject) {
  constexpr std::size_t most_named = 10;
  std::string note;
  std::size_t named = 0;
  for (const std::string& name : subject.other_models) {
    if (named == most_named || !fits_a_matrix(name)) continue;
    note += fmt::format("  # It also serves {}.\n", yaml_text(name));
    ++named;
  }
  if (const std::size_t rest = subject.other_models.size() - named; rest > 0)
    note += fmt::format("  # It serves {} more.\n", rest);
  return note;
}

std::string running_server_lines(const Subject& subject) {
  std::string lines =
      "    # The server is already running. OPENAI_API_KEY is sent to it if that is set.\n    server:\n";
  lines += subject.url_holds_secret
               ? fmt::format("      url: ${{{}}} # From the environment, as it holds a password or a key.\n",
                             url_variable)
               : fmt::format("      url: {}\n", yaml_text(subject.url));
  if (!subject.ca_file.empty()) lines += fmt::format("      ca_file: {}\n", yaml_text(subject.ca_file));
  return lines;
}

std::string gpu_lines(const Subject& subject, bool sets_tp) {
  std::string lines =
      "    # Rates per GPU, power and cost need these. `wattmark power --print hardware` lists the names.\n";
  lines += subject.hardware.empty() ? "    # hardware: h100\n"
                                    : fmt::format("    hardware: {}\n", yaml_text(subject.hardware));
  if (sets_tp)
    return lines + fmt::format("    decode: {{tp: {}}} # GPUs of the server.\n", subject.gpus.value_or(1));
  return lines + (subject.gpus ? fmt::format("    gpus: {}\n", *subject.gpus) : "    # gpus: 1\n");
}

std::string case_lines(const Subject& subject) {
  const std::string context =
      subject.context_tokens
          ? fmt::format(" Together they must fit its context of {}.", *subject.context_tokens)
          : "";
  return fmt::format(
      "    suites:\n"
      "      first:\n"
      "        - name: baseline\n"
      "          # Tokens in and out.{}\n"
      "          isl: [{}]\n"
      "          osl: {}\n"
      "          # Requests in flight. Each, at each input length, is one point.\n"
      "          concurrency: [{}]\n"
      "          benchmark:\n"
      "            # Requests for each unit of concurrency. Tail percentiles need more.\n"
      "            num_prompts_multiplier: 5\n"
      "            # Also count the requests that were fast enough.\n"
      "            # goodput: {{ttft_ms: 500, tpot_ms: 50}}\n",
      context, subject.isl, subject.osl, fmt::join(subject.concurrency, ", "));
}

std::string closing_hints(const Subject& subject) {
  if (!subject.is_running()) {
    return "          # Compare settings: each value gets a server and a curve of its own.\n"
           "          # sweep: {server.common_args.max_num_seqs: [4, 8]}\n";
  }
  return "            # For a hosted API that refuses this field, and to cap the bill of each point.\n"
         "            # ignore_eos: false\n"
         "            # max_total_tokens: 1000000\n";
}

}  // namespace

std::string first_matrix(const Subject& subject) {
  const matrix::Engine engine = matrix::engine_named(subject.engine);
  std::string text =
      "# A wattmark matrix: servers, and the load to put on each. The manual's matrix.md has every key.\n"
      "# `wattmark matrix FILE` shows what it would do, and `wattmark run FILE` measures it.\n"
      "models:\n";
  text += other_models_note(subject);
  text += fmt::format("  {}:{}\n", yaml_text(subject.model),
                      subject.is_running() ? " # The name that requests ask for." : "");
  if (subject.engine.empty()) {
    text += "    # The engine, for reports. The server did not name it.\n    # backend: vllm\n";
  } else {
    text += fmt::format("    backend: {}{}\n", yaml_text(subject.engine),
                        engine == matrix::Engine::mock ? " # Simulated, and so are its results." : "");
  }
  if (!subject.model_path.empty()) text += fmt::format("    model_path: {}\n", yaml_text(subject.model_path));
  if (subject.is_running()) text += running_server_lines(subject);
  text += gpu_lines(subject, !subject.is_running() && matrix::is_gpu_engine(engine));
  return text + case_lines(subject) + closing_hints(subject);
}

}  // namespace wattmark::setup
