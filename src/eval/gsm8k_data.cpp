#include "eval/gsm8k_data.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/environment.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "eval/gsm8k_answer.hpp"
#include "eval/rows.hpp"
#include "net/download.hpp"
#include "net/url.hpp"
#include "workload/tokenizer/hub.hpp"

namespace wattmark::eval {
namespace {

struct PublishedFile {
  const char* name;
  std::string_view sha256;
};

constexpr const char* published_folder =
    "https://raw.githubusercontent.com/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/"
    "grade_school_math/data";
constexpr PublishedFile published_test{"test.jsonl",
                                       "3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14"};
constexpr PublishedFile published_train{"train.jsonl",
                                        "17f347dc51477c50d4efb83959dbb7c56297aba886e5544ee2aaed3024813465"};
constexpr std::size_t max_published_bytes = 8 * mebibyte;
constexpr const char* name_a_copy =
    "give the path of GSM8K's test.jsonl with --data, a matrix's 'accuracy.data' or WATTMARK_GSM8K_DATA";

std::string cache_path(const PublishedFile& file) {
  const auto folder = user_cache("wattmark/gsm8k");
  if (!folder) throw InputError("there is no cache folder for GSM8K, as HOME is not set", name_a_copy);
  return *folder + "/" + file.name;
}

bool is_cached(const PublishedFile& file) {
  const std::string path = cache_path(file);
  try {
    return sha256_hex(read_text_file(path, max_published_bytes)) == file.sha256;
  } catch (const InputError&) {
    return false;
  }
}

std::string obtained(const PublishedFile& file) {
  if (is_cached(file)) return cache_path(file);
  if (workload::tokenizer::hub_is_offline())
    throw InputError("GSM8K is not in the cache, and this run is offline", name_a_copy);

  std::string url = environment_variable("WATTMARK_GSM8K_URL").value_or(published_folder);
  url += fmt::format("{}{}", url.ends_with('/') ? "" : "/", file.name);
  const std::string shown = printable(net::parse_url(url).text());
  fmt::print(stderr, "downloading {}\n", shown);
  const net::Downloaded answer = net::download({.url = url, .max_bytes = max_published_bytes});
  std::string fault = answer.fault;
  if (fault.empty() && answer.status != 200) fault = fmt::format("HTTP {}", answer.status);
  if (fault.empty() && sha256_hex(answer.body) != file.sha256)
    fault = fmt::format("its SHA-256 is {}, not {}", sha256_hex(answer.body), file.sha256);
  if (!fault.empty()) throw Failure(fmt::format("cannot download {}: {}", shown, fault), name_a_copy);
  write_file(cache_path(file), answer.body);
  return cache_path(file);
}

std::vector<Problem> read_problems(const std::string& path) {
  std::vector<Problem> problems;
  for_each_row(path, [&](const json::value& row, const Location& where) {
    Problem problem{required_text(row, "question", where), required_text(row, "answer", where)};
    if (!reference_value(problem.solution) || !strict_answer(problem.solution)) {
      throw InputError(where, "the answer gives no result to compare with",
                       "end it with '#### ' and the number, as in '#### 72'");
    }
    problems.push_back(std::move(problem));
  });
  return problems;
}

std::string given_or_ambient(const std::string& path) {
  return path.empty() ? environment_variable("WATTMARK_GSM8K_DATA").value_or("") : path;
}

}  // namespace

bool needs_download(const std::string& path, bool with_train) {
  return given_or_ambient(path).empty() &&
         (!is_cached(published_test) || (with_train && !is_cached(published_train)));
}

Gsm8kData read_gsm8k(std::string path, bool with_train) {
  path = given_or_ambient(path);
  if (path.empty()) {
    path = obtained(published_test);
    if (with_train) obtained(published_train);
  }
  std::error_code unreadable;
  std::filesystem::path file = path;
  if (std::filesystem::is_directory(file, unreadable)) file /= published_test.name;
  Gsm8kData data{.test = read_problems(file)};
  if (!with_train) return data;
  if (!std::filesystem::exists(file.replace_filename(published_train.name), unreadable)) {
    throw InputError({file}, "the shots are drawn from this file, which is missing",
                     "put it beside the test file, or ask for 0 shots");
  }
  data.train = read_problems(file);
  return data;
}

}  // namespace wattmark::eval
