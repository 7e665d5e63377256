#include <fmt/core.h>

#include <filesystem>

#include "base/text.hpp"
#include "workload/tokenizer.hpp"
#include "workload/tokenizer/formats.hpp"
#include "workload/tokenizer/hub.hpp"

namespace wattmark::workload {
namespace tokenizer {
namespace {

constexpr std::string_view what_to_give =
    "give a tokenizer.json or tiktoken file, a folder that holds one, or a Hugging Face model as OWNER/NAME";

std::unique_ptr<Tokenizer> read_either_format(const std::string& text, const Location& file) {
  const std::string_view content = trimmed(text);
  if (content.empty()) throw InputError(file, "the file is empty", std::string(what_to_give));
  if (content.starts_with("version https://git-lfs")) {
    throw InputError(file, "this is a Git LFS pointer, not the tokenizer",
                     "run 'git lfs pull' in its folder");
  }
  if (content.starts_with('{')) return read_tokenizer_json(text, file);
  return read_tiktoken(text, file);
}

std::string read_tokenizer_text(const std::string& path) {
  if (path.ends_with(".gguf")) {
    throw InputError({path}, "a GGUF file's tokenizer is not supported",
                     "name the model that it was converted from, or that model's tokenizer.json");
  }
  try {
    return read_text_file(path, max_tokenizer_bytes);
  } catch (const InputError& error) {
    const bool binary = error.where().line > 0;
    if (!binary || !path.ends_with(".model")) throw;
    throw InputError({path}, "SentencePiece's binary format is not supported",
                     "use the model's tokenizer.json");
  }
}

std::unique_ptr<Tokenizer> read_tokenizer_file(const std::string& path) {
  return read_either_format(read_tokenizer_text(path), {path});
}

std::string tokenizer_file_in(const std::filesystem::path& folder) {
  std::error_code error;
  for (const char* name : {"tokenizer.json", "tiktoken.model", "tokenizer.model"}) {
    if (std::filesystem::exists(folder / name, error)) return folder / name;
  }
  std::vector<std::string> found;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = lowered(entry.path().filename().string());
    if (name.ends_with(".tiktoken") || name.ends_with("tokenizer.json")) found.push_back(entry.path());
  }
  if (error)
    throw InputError({folder}, "cannot read the folder: " + error.message(), "check its permissions");
  if (found.empty()) {
    throw InputError({folder}, "the folder has no tokenizer.json or tiktoken file",
                     std::string(what_to_give));
  }
  if (found.size() > 1) {
    throw InputError({folder}, fmt::format("the folder has {} tokenizers", found.size()), "name the file");
  }
  return found.front();
}

std::unique_ptr<Tokenizer> read_from_hub(const HubModel& model) {
  if (const auto cached = cached_tokenizer(model)) return read_tokenizer_file(*cached);
  const HubFile file = download_tokenizer(model);
  auto tokenizer =
      read_either_format(file.content, {file.url});  // First, so that only a usable file is kept.
  try {
    if (file.cache_path) write_file(*file.cache_path, file.content);
  } catch (const Failure& failure) {
    fmt::print(stderr, "warning: the tokenizer is not cached: {}\n", failure.problem());
  }
  return tokenizer;
}

// A mistyped file name must not be sent to the hub.
bool looks_like_a_file(std::string_view name) {
  return name.ends_with(".json") || name.ends_with(".tiktoken") || name.ends_with(".model");
}

}  // namespace
}  // namespace tokenizer

std::unique_ptr<Tokenizer> load_tokenizer(const std::string& name) {
  using namespace tokenizer;
  std::error_code error;
  const auto status = std::filesystem::status(name, error);
  if (std::filesystem::is_directory(status)) return read_tokenizer_file(tokenizer_file_in(name));
  if (std::filesystem::exists(status)) return read_tokenizer_file(name);
  if (const auto model = parse_hub_model(name); model && !looks_like_a_file(name))
    return read_from_hub(*model);
  throw InputError(fmt::format("cannot read the tokenizer '{}': {}", printable(name), error.message()),
                   std::string(what_to_give));
}

}  // namespace wattmark::workload
