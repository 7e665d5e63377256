#include "setup/subject.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "base/encoding.hpp"
#include "base/folder.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "matrix/pool.hpp"
#include "net/url.hpp"

namespace wattmark::setup {
namespace {

namespace fs = std::filesystem;

constexpr const char* name_a_gpu_engine = "add --engine vllm, sglang or atom";

std::string absolute_path(const std::string& path) {
  std::string whole = fs::absolute(path).lexically_normal();
  if (whole.size() > 1 && whole.ends_with('/')) whole.pop_back();
  return whole;
}

void require_gguf(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw file_unreadable(path);
  std::string start(32, '\0');
  file.read(start.data(), std::ssize(start));
  if (start.starts_with("version https://git-lfs"))
    throw InputError({path}, "this is a Git LFS pointer, not the model", "run 'git lfs pull' in its folder");
  if (!start.starts_with("GGUF"))
    throw InputError({path}, "this is not a GGUF file", "give a GGUF file, or the model's whole folder");
}

// Of a model in several parts, llama.cpp takes the first.
std::string only_gguf_in(const std::string& folder) {
  std::vector<std::string> names = names_in_folder(folder);
  std::erase_if(names, [](const std::string& name) {
    const bool later_part = name.find("-of-0") != name.npos && name.find("-00001-of-") == name.npos;
    return !lowered(name).ends_with(".gguf") || name.starts_with('.') || name.starts_with("mmproj") ||
           later_part;
  });
  if (names.empty()) {
    throw InputError({folder}, "the folder has no GGUF file, which llama.cpp needs",
                     "give a GGUF file, or a folder with config.json and --engine vllm, sglang or atom");
  }
  if (names.size() > 1)
    throw InputError({folder}, "the folder has several models",
                     "name one: " + printable(joined(names, ", ")));
  return fs::path(folder) / names.front();
}

std::optional<std::uint64_t> trained_context(const std::string& config_path) {
  const json::value config = parse_json(read_text_file(config_path, 16 * mebibyte), {config_path, 1});
  const json::value* text_part = member(config, "text_config");
  const auto tokens = number_member(text_part != nullptr ? *text_part : config, "max_position_embeddings");
  if (!tokens || *tokens < 1 || *tokens > 1e12) return std::nullopt;
  return static_cast<std::uint64_t>(*tokens);
}

bool is_hub_name(const std::string& name) {
  return !name.empty() && name.find_first_of("/.~-") != 0 && !name.ends_with('/') &&
         std::ranges::count(name, '/') <= 1 && name.find(' ') == std::string::npos &&
         !lowered(name).ends_with(".gguf");
}

void take_gguf(const std::string& path, Subject& subject) {
  require_gguf(path);
  if (subject.engine.empty()) subject.engine = "llama.cpp";
  subject.model = fs::path(path).stem();
  subject.model_path = absolute_path(path);
}

void take_folder(const std::string& folder, Subject& subject) {
  std::error_code unreadable;
  const std::string config = fs::path(folder) / "config.json";
  const bool has_config = fs::exists(config, unreadable);
  if (subject.engine == "llama.cpp" || (subject.engine.empty() && !has_config))
    return take_gguf(only_gguf_in(folder), subject);
  if (subject.engine.empty())
    throw InputError({folder}, "several engines can serve such a folder", name_a_gpu_engine);
  subject.model_path = absolute_path(folder);
  subject.model = fs::path(subject.model_path).filename();
  if (has_config) subject.context_tokens = trained_context(config);
}

void take_hub_name(const std::string& name, Subject& subject) {
  if (!is_hub_name(name))
    throw InputError({printable(name)}, "there is no such file or folder", "check the path");
  const std::string problem = fmt::format("'{}' is no file or folder here", printable(name));
  if (subject.engine.empty())
    throw InputError(problem, fmt::format("check the path; if it is a hub's name, {}", name_a_gpu_engine));
  if (subject.engine == "llama.cpp")
    throw InputError(problem, "llama.cpp needs a GGUF file: download one, and give its path");
  subject.model = subject.model_path = name;
}

void take_model(const std::string& given, Subject& subject) {
  if (!subject.engine.empty() && matrix::engine_named(subject.engine) == matrix::Engine::other) {
    throw InputError(
        fmt::format("wattmark has no command for the engine '{}'", printable(subject.engine, 40)),
        "give llama.cpp, vllm, sglang, atom or mock; or start the server yourself and give --url");
  }
  std::error_code unreadable;
  if (subject.engine == "mock") {
    subject.model = given.empty() ? "simulated-model" : given;
  } else if (given.empty()) {
    throw InputError(
        "there is nothing to measure yet",
        "give --url of a running server, or --model with a GGUF file, a folder or a hub's name; to "
        "try wattmark alone, give --engine mock");
  } else if (fs::is_directory(given, unreadable)) {
    take_folder(given, subject);
  } else if (fs::is_regular_file(given, unreadable)) {
    take_gguf(given, subject);
  } else {
    take_hub_name(given, subject);
  }
}

// Returns how many requests it serves at once, if it says.
std::optional<std::uint64_t> take_server(const Wishes& wishes, Subject& subject) {
  const net::Url url = net::parse_url(wishes.server.url);
  ServerFacts facts = ask_server(wishes.server, wishes.model);
  subject.url = url.text();
  subject.url_holds_secret = !url.credentials.empty() || !url.query.empty();
  if (!wishes.server.ca_file.empty()) subject.ca_file = absolute_path(wishes.server.ca_file);
  subject.model = facts.model;
  if (subject.engine.empty() || facts.engine == "mock") subject.engine = facts.engine;
  subject.context_tokens = facts.context_tokens;
  std::erase(facts.models, facts.model);
  subject.other_models = std::move(facts.models);
  return facts.slots;
}

void choose_lengths(const Wishes& wishes, bool light, Subject& subject) {
  const std::uint64_t context = subject.context_tokens.value_or(std::uint64_t{1} << 40);
  const auto within = [](std::uint64_t usual, std::uint64_t room) {
    return static_cast<std::uint32_t>(std::clamp<std::uint64_t>(room, 1, usual));
  };
  // A quarter of what the user has not claimed stays free, for the chat template.
  const std::uint64_t claimed = std::uint64_t{wishes.isl.value_or(0)} + wishes.osl.value_or(0);
  const std::uint64_t room = context - std::min(context, claimed);
  subject.isl = wishes.isl.value_or(within(light ? 128 : 1024, room / 2));
  subject.osl = wishes.osl.value_or(within(light ? 64 : 128, room / 4));
  if (std::uint64_t{subject.isl} + subject.osl > context) {
    throw InputError(fmt::format("{} tokens in and {} out do not fit the context of {}", subject.isl,
                                 subject.osl, context),
                     "lower --isl or --osl");
  }
}

std::vector<std::uint32_t> first_concurrencies(bool light, std::optional<std::uint64_t> slots) {
  std::vector<std::uint32_t> levels{1, 4, 16, 64};
  if (light) levels = {1, 2, 4, 8};
  if (!slots || *slots >= levels.back()) return levels;
  // More would only measure its queue.
  std::erase_if(levels, [&](std::uint32_t level) { return level >= *slots; });
  levels.push_back(static_cast<std::uint32_t>(*slots));
  return levels;
}

}  // namespace

Subject subject_of(const Wishes& wishes) {
  Subject subject{.engine = lowered(wishes.engine), .hardware = wishes.hardware, .gpus = wishes.gpus};
  std::optional<std::uint64_t> slots;
  if (!wishes.server.url.empty()) {
    slots = take_server(wishes, subject);
  } else if (!wishes.server.ca_file.empty()) {
    throw InputError("--ca-file is for a running server", "add --url, or leave it out");
  } else {
    take_model(wishes.model, subject);
  }
  // Any other may be on a CPU, or bill by the token.
  const bool light = !matrix::is_gpu_engine(matrix::engine_named(subject.engine));
  choose_lengths(wishes, light, subject);
  subject.concurrency = first_concurrencies(light, slots);
  return subject;
}

}  // namespace wattmark::setup
