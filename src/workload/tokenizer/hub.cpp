#include "workload/tokenizer/hub.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/environment.hpp"
#include "base/replace.hpp"
#include "base/text.hpp"
#include "net/download.hpp"
#include "workload/tokenizer/formats.hpp"

namespace wattmark::workload::tokenizer {
namespace {

using Path = std::filesystem::path;

constexpr std::array hub_file_names = {"tokenizer.json", "tiktoken.model"};
constexpr std::string_view give_a_path = "give the path of a tokenizer file or of its folder";

std::optional<Path> hugging_face_cache() {
  if (const auto cache = environment_variable("HF_HUB_CACHE")) return *cache;
  if (const auto home = environment_variable("HF_HOME")) return Path(*home) / "hub";
  if (const auto usual = user_cache("huggingface/hub")) return *usual;
  return {};
}

bool is_plain_file(const Path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

std::optional<Path> hugging_face_snapshot(const HubModel& model) {
  const auto cache = hugging_face_cache();
  if (!cache) return {};
  const Path folder = *cache / ("models--" + with_all_replaced(model.name, "/", "--"));
  const Path reference = folder / "refs" / model.revision;
  if (!is_plain_file(reference)) return folder / "snapshots" / model.revision;
  return folder / "snapshots" / trimmed(read_text_file(reference, mebibyte));
}

std::optional<Path> own_folder(const HubModel& model) {
  const auto cache = user_cache("wattmark/tokenizers");
  if (!cache) return {};
  return Path(*cache) / (model.name + "@" + model.revision);
}

bool is_hub_word(std::string_view word) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
  };
  return !word.empty() && word.size() <= 96 && word.front() != '.' && std::ranges::all_of(word, allowed);
}

// The endpoint may carry a password.
std::string without_user_info(const std::string& url) {
  const auto scheme = url.find("://");
  const auto host = scheme == std::string::npos ? 0 : scheme + 3;
  const auto at = url.rfind('@', url.find('/', host));
  return at == std::string::npos ? url : url.substr(0, host) + url.substr(at + 1);
}

net::Downloaded get_from_hub(const std::string& url) {
  const std::string token = environment_variable("HF_TOKEN").value_or("");
  net::check_token("HF_TOKEN", token);
  const long stall_s =
      parse_integer(environment_variable("HF_HUB_DOWNLOAD_TIMEOUT").value_or("")).value_or(30);
  net::Downloaded reply = net::download({.url = url,
                                         .max_bytes = max_tokenizer_bytes,
                                         .bearer_token = token,
                                         .stall_s = std::clamp(stall_s, 1L, 3600L)});
  if (reply.fault.empty()) return reply;
  throw InputError(fmt::format("cannot download {}: {}", printable(without_user_info(url)), reply.fault),
                   fmt::format("check the network and HF_ENDPOINT, or {}", give_a_path));
}

std::string_view remedy_for_status(long status) {
  if (status == 401 || status == 403) return "check the name; a gated or private model needs HF_TOKEN";
  return status == 404 ? "check the name, and that the model has a tokenizer.json" : "try again later";
}

}  // namespace

bool hub_is_offline() {
  const std::string value = lowered(environment_variable("HF_HUB_OFFLINE").value_or(""));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

std::optional<HubModel> parse_hub_model(std::string_view text) {
  const auto halves = split(text, '@');
  if (text.empty() || halves.size() > 2) return {};
  HubModel model{std::string(halves[0]), std::string(halves.size() == 2 ? halves[1] : "main")};
  const auto words = split(model.name, '/');
  if (words.empty() || words.size() > 2) return {};
  if (!std::ranges::all_of(words, is_hub_word) || !is_hub_word(model.revision)) return {};
  return model;
}

std::optional<std::string> cached_tokenizer(const HubModel& model) {
  for (const auto& folder : {hugging_face_snapshot(model), own_folder(model)}) {
    for (const char* name : hub_file_names) {
      if (folder && is_plain_file(*folder / name)) return *folder / name;
    }
  }
  return {};
}

HubFile download_tokenizer(const HubModel& model) {
  if (hub_is_offline()) {
    throw InputError(
        fmt::format("the tokenizer '{}' is not a file and is not cached, and HF_HUB_OFFLINE is set",
                    model.name),
        fmt::format("unset HF_HUB_OFFLINE, or {}", give_a_path));
  }
  std::string endpoint = environment_variable("HF_ENDPOINT").value_or("https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  long status = 0;
  for (const char* name : hub_file_names) {
    const std::string url = fmt::format("{}/{}/resolve/{}/{}", endpoint, model.name, model.revision, name);
    net::Downloaded reply = get_from_hub(url);
    status = reply.status;
    if (status == 200) {
      HubFile file{without_user_info(url), std::move(reply.body)};
      if (const auto folder = own_folder(model)) file.cache_path = *folder / name;
      return file;
    }
    if (status != 404) break;
  }
  throw InputError(fmt::format("the tokenizer '{}' is not a file, and {} answered HTTP {} for it", model.name,
                               printable(without_user_info(endpoint)), status),
                   fmt::format("{}; or {}", remedy_for_status(status), give_a_path));
}

}  // namespace wattmark::workload::tokenizer
