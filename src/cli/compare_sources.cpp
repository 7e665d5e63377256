#include "cli/compare_sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "ingest/ingest.hpp"
#include "store/location.hpp"
#include "store/opening.hpp"

namespace wattmark::cli {
namespace {

constexpr std::size_t largest_printed_file = 256 * mebibyte;

// Empty unless all are there.
std::vector<std::string> existing_paths(const std::string& text) {
  std::error_code unknown;
  if (std::filesystem::exists(text, unknown)) return {text};
  std::vector<std::string> paths;
  for (const std::string_view part : split(text, ',')) {
    if (!std::filesystem::exists(part, unknown)) return {};
    paths.emplace_back(part);
  }
  return paths;
}

bool is_store_file(const std::string& path) {
  std::string start(100, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return store::has_store_header(start);
}

// What is not wattmark's own JSON is left for `ingest` to read or to refuse.
std::vector<store::StoredPoint> points_printed_in(const std::string& path) {
  std::optional<json::value> document;
  try {
    const std::string text = read_text_file(path, largest_printed_file);
    if (text.find("\"verdict\"") != std::string::npos) document = try_parse_json(text);
  } catch (const InputError&) {
    return {};
  }
  return document ? report::printed_points(*document, path) : std::vector<store::StoredPoint>();
}

std::vector<std::string> json_files_under(const std::string& folder) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(
           folder, std::filesystem::directory_options::skip_permission_denied)) {
    if (entry.is_regular_file() && lowered(entry.path().extension().string()) == ".json")
      files.push_back(entry.path().string());
  }
  std::ranges::sort(files);
  return files;
}

bool looks_like_path(const std::string& word) {
  return std::ranges::any_of(std::array{".json", ".jsonl", ".js", ".db", ".zip", ".csv", "/"},
                             [&](const char* ending) { return word.ends_with(ending); }) &&
         word.find_first_of(":=") == std::string::npos;
}

}  // namespace

std::unique_ptr<report::ResultSet> CompareSources::read_store(const std::string& location) const {
  return std::make_unique<report::ResultSet>(
      std::make_unique<store::Store>(location, store::Access::read_only), std::vector<store::StoredPoint>(),
      filter_);
}

std::unique_ptr<report::ResultSet> CompareSources::read_paths(const std::vector<std::string>& paths) {
  if (paths.size() == 1 && std::filesystem::is_regular_file(paths.front()) && is_store_file(paths.front()))
    return read_store(paths.front());
  std::vector<store::StoredPoint> printed;
  std::vector<ingest::Input> foreign;
  for (const std::string& path : paths) {
    const bool is_folder = std::filesystem::is_directory(path);
    const std::size_t before = printed.size();
    for (const std::string& file : is_folder ? json_files_under(path) : std::vector{path})
      std::ranges::move(points_printed_in(file), std::back_inserter(printed));
    // Beside wattmark's own JSON, a folder's other files are the same results in other formats.
    if (printed.size() == before) foreign.push_back({path});
  }
  std::unique_ptr<store::Store> scratch_store;
  if (!foreign.empty()) {
    scratch_store = std::make_unique<store::Store>(scratch_.new_path(), store::Access::write);
    const ingest::Outcome outcome = ingest::ingest(*scratch_store, foreign, {});
    if (!outcome.errors.empty()) {
      const ingest::Problem& first = outcome.errors.front();
      throw InputError({first.file, first.line}, first.problem, first.remedy);
    }
    fmt::print(stderr, "{}", ingest::problems_text(outcome));
    for (const auto& [reason, count] : outcome.failed_rows)
      fmt::print(stderr, "warning: {}: rows of failed jobs are left out ({}: {})\n", printable(paths.front()),
                 reason, count);
  }
  auto set = std::make_unique<report::ResultSet>(std::move(scratch_store), std::move(printed), filter_);
  if (set->all().empty()) {
    throw InputError(
        {printable(joined(paths, ","))}, "there is no result in it, or none that the filters leave",
        "give the JSON of `wattmark load --json`, a store, or what `wattmark ingest --help` lists");
  }
  return set;
}

CompareSources::Named CompareSources::open(const std::string& word) {
  const auto kept = [&](const std::string& name, const auto& read) -> const report::ResultSet& {
    std::unique_ptr<report::ResultSet>& set = sets_[name];
    if (!set) set = read();
    return *set;
  };
  const auto stored = [&](const std::string& location) -> const report::ResultSet& {
    return kept(location, [&] { return read_store(location); });
  };
  if (word.find("://") != std::string::npos && word.find("://") < word.find('='))
    return {stored(word), "", store::display_location(word)};
  for (const std::size_t end : {word.size(), word.rfind('@')}) {
    if (end == std::string::npos || word.empty() || word == "latest" || word == "previous") continue;
    const std::string where = word.substr(0, end);
    if (const std::vector<std::string> paths = existing_paths(where); !paths.empty())
      return {kept(where, [&] { return read_paths(paths); }), word.substr(std::min(end + 1, word.size())),
              word};
  }
  if (looks_like_path(word.substr(0, word.rfind('@'))))
    throw InputError({printable(word)}, "there is no such file or folder", "check the path");
  return {stored(db_), word, word};
}

}  // namespace wattmark::cli
