#include "eval/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "eval/client_command.hpp"
#include "eval/shell_words.hpp"

namespace wattmark::eval {
namespace {

constexpr std::array level_names{"pr", "main", "nightly"};

struct EntryLines {
  std::size_t first = 0;
  std::vector<std::pair<std::string, std::size_t>> keys;
};

// Where each entry and its keys stand, which the parser does not tell. The text is a JSON list.
std::vector<EntryLines> lines_of_entries(std::string_view text) {
  std::vector<EntryLines> entries;
  std::size_t line = 1, depth = 0;
  std::string_view last_string;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      const std::size_t start = ++at;
      while (text[at] != '"') at += text[at] == '\\' ? 2 : 1;
      last_string = text.substr(start, at - start);
    }
    if (c == '\n') ++line;
    if (c == ':' && depth == 2) entries.back().keys.emplace_back(last_string, line);
    if ((c == '{' || c == '[') && ++depth == 2) entries.push_back({line});
    if (c == '}' || c == ']') --depth;
  }
  return entries;
}

// One entry's keys. It notes which were asked for, so that any other can be refused.
class EntryKeys {
 public:
  EntryKeys(const json::object& object, const std::string& path, const EntryLines& lines)
      : object_(object), where_{path, lines.first} {
    for (const auto& [key, line] : lines.keys) {
      if (!lines_.emplace(key, line).second)
        throw InputError({path, line}, fmt::format("'{}' is given twice", printable(key)), "remove one");
    }
  }

  const Location& where() const { return where_; }
  Location where(const std::string& key) const {
    const auto found = lines_.find(key);
    return found == lines_.end() ? where_ : Location{where_.file, found->second};
  }

  const json::value* get(const std::string& key) {
    known_.push_back(key);
    return object_.if_contains(key);
  }

  InputError refusal(const std::string& key, std::string remedy) const {
    return {where(key), fmt::format("'{}' cannot be {}", key, printable(compact_json(object_.at(key)), 60)),
            std::move(remedy)};
  }

  std::optional<std::string> text(const std::string& key) {
    const json::value* value = get(key);
    if (value == nullptr) return std::nullopt;
    if (!value->is_string()) throw refusal(key, "give text, in quotes");
    return std::string(value->get_string());
  }

  std::string name(const std::string& key) {
    const auto given = text(key);
    if (given && trimmed(*given).empty()) throw refusal(key, "fill it in");
    return given.value_or("");
  }

  std::optional<std::size_t> choice(const std::string& key, const std::vector<std::string>& words) {
    const auto given = text(key);
    if (!given) return std::nullopt;
    const auto found = std::ranges::find(words, *given);
    if (found == words.end()) throw refusal(key, "give one of " + joined(words, ", "));
    return static_cast<std::size_t>(found - words.begin());
  }

  std::optional<double> share(const std::string& key, bool may_be_null = false) {
    const json::value* value = get(key);
    if (value == nullptr || (may_be_null && value->is_null())) return std::nullopt;
    if (!value->is_number() || value->to_number<double>() < 0 || value->to_number<double>() > 1)
      throw refusal(key, "give a number from 0 to 1, such as 0.94, without quotes");
    return parse_double(fmt::format("{:.15g}", value->to_number<double>()));  // As it was written.
  }

  void read_count(const std::string& key, std::uint32_t& target, double least, double most) {
    const json::value* value = get(key);
    if (value == nullptr) return;
    const double count = value->is_number() ? value->to_number<double>() : -1;
    if (count < least || count > most || count != std::floor(count))
      throw refusal(key, fmt::format("give a whole number from {} to {}", least, most));
    target = static_cast<std::uint32_t>(count);
  }

  // The spelling that the entry uses, of two.
  std::string spelling(const std::string& usual, const std::string& other) {
    const json::value *first = get(usual), *second = get(other);
    if (first != nullptr && second != nullptr && *first != *second)
      throw InputError(where(other), fmt::format("'{}' and '{}' disagree", usual, other), "keep one of them");
    return second != nullptr ? other : usual;
  }

  void finish(std::initializer_list<const char*> required) const {
    for (const auto& entry : object_) {
      const std::string key(entry.key());
      if (std::ranges::count(known_, key) > 0) continue;
      throw InputError(where(key), fmt::format("unknown key '{}'", printable(key, 60)),
                       unknown_key_remedy(key, known_));
    }
    for (const char* key : required) {
      if (!object_.contains(key))
        throw InputError(where_, fmt::format("the model has no '{}'", key), "add it");
    }
  }

 private:
  const json::object& object_;
  Location where_;
  std::map<std::string, std::size_t> lines_;
  std::vector<std::string> known_;
};

std::vector<std::string> words_of(EntryKeys& keys, const std::string& key) {
  auto words = shell_words(keys.text(key).value_or(""));
  if (!words) throw InputError(keys.where(key), fmt::format("'{}' leaves a quote open", key), "close it");
  return std::move(*words);
}

void read_server(EntryKeys& keys, CatalogEntry& entry) {
  entry.extra_args = words_of(keys, keys.spelling("extraArgs", "extra_args"));
  for_each_line(keys.text("env_vars").value_or(""), [&](std::string_view line, std::size_t number) {
    const std::size_t mark = line.find('=');
    if (mark == 0 || mark == std::string_view::npos) {
      throw InputError(keys.where("env_vars"), fmt::format("line {} of 'env_vars' is not NAME=VALUE", number),
                       "give one such pair on each line");
    }
    entry.env[std::string(line.substr(0, mark))] = line.substr(mark + 1);
  });
}

void read_gate(EntryKeys& keys, CatalogEntry& entry) {
  Gate& gate = entry.gate;
  gate.threshold = keys.share(keys.spelling("accuracy_threshold", "accuracy_test_threshold"));
  gate.draft_threshold = keys.share("mtp_accept_threshold");
  gate.baseline = keys.share("accuracy_baseline", true);
  gate.baseline_model = keys.text("accuracy_baseline_model").value_or("");
  gate.baseline_note = keys.text("_baseline_note").value_or("");
  if (!gate.threshold) entry.warnings.emplace_back("it has no threshold, so it cannot pass a gate");
  if (gate.baseline && gate.threshold > gate.baseline)
    entry.warnings.emplace_back("its threshold is above its baseline");
  if (!keys.text("mtp_per_pos_threshold").value_or("").empty())
    entry.warnings.emplace_back("'mtp_per_pos_threshold' is not checked");
}

void read_client(EntryKeys& keys, CatalogEntry& entry) {
  keys.read_count("lm_eval_num_fewshot", entry.settings.shots, 0, max_shots);
  keys.read_count("lm_eval_num_concurrent", entry.concurrency, 1, load::max_concurrency);
  const auto chat = keys.choice("lm_eval_use_chat_completions", {"0", "false", "1", "true"});
  entry.settings.form = prompt_form(chat >= 2U, true);
  const std::string model_args = keys.text("lm_eval_extra_model_args").value_or("");
  const auto command = words_of(keys, "client_command");
  entry.unsupported =
      command.empty() ? read_model_args(model_args, entry) : read_client_command(command, entry);
  if (!entry.unsupported.empty()) entry.warnings.push_back("it cannot be run: " + entry.unsupported);
}

CatalogEntry read_entry(EntryKeys keys) {
  CatalogEntry entry{.where = keys.where(),
                     .model_name = keys.name("model_name"),
                     .model_path = keys.name("model_path"),
                     .runner = keys.name("runner")};
  entry.level =
      static_cast<TestLevel>(keys.choice("test_level", {level_names.begin(), level_names.end()}).value_or(0));
  read_server(keys, entry);
  read_gate(keys, entry);
  read_client(keys, entry);
  keys.choice("priority", {"P0", "P1", "P2"});
  keys.finish({"model_name", "model_path", "env_vars", "runner", "test_level"});
  return entry;
}

const CatalogEntry& entry_named(const Catalog& catalog, const std::string& name) {
  std::vector<std::string> names, sharing_the_path;
  for (const CatalogEntry& entry : catalog.entries) {
    if (entry.model_name == name) return entry;
    names.push_back(entry.model_name);
    if (entry.model_path == name) sharing_the_path.push_back(entry.model_name);
  }
  if (sharing_the_path.size() == 1) return entry_named(catalog, sharing_the_path.front());
  if (!sharing_the_path.empty()) {
    throw InputError({catalog.path}, fmt::format("several models have the path '{}'", printable(name)),
                     "name one of " + printable(joined(sharing_the_path, ", ")));
  }
  throw InputError(
      {catalog.path}, fmt::format("no model is named '{}'", printable(name)),
      fmt::format("give its 'model_name'; the nearest is '{}'", printable(nearest_word(name, names))));
}

}  // namespace

const char* name_of(TestLevel level) {
  return level_names.at(static_cast<std::size_t>(level));
}

std::vector<CatalogEntry> Catalog::up_to(TestLevel level) const {
  std::vector<CatalogEntry> chosen = entries;
  std::erase_if(chosen, [&](const CatalogEntry& entry) { return entry.level > level; });
  return chosen;
}

const CatalogEntry& Catalog::gate_for(const std::string& name) const {
  const CatalogEntry& entry = entry_named(*this, name);
  if (!entry.unsupported.empty()) {
    throw InputError(entry.where, fmt::format("'{}' cannot be run: {}", printable(name), entry.unsupported),
                     "change its client's settings, or give them and a threshold without the catalog");
  }
  if (!entry.gate.threshold) {
    throw Failure(fmt::format("'{}' has no threshold in {}, so the gate would check nothing", printable(name),
                              printable(path)),
                  "add its 'accuracy_threshold'");
  }
  return entry;
}

Catalog read_catalog(const std::string& path) {
  constexpr const char* layout = "give a JSON list with one object for each model";
  const std::string text = read_text_file(path, 4 * mebibyte);
  if (trimmed(text).empty()) throw InputError({path}, "the catalog is empty", layout);
  const json::value document = parse_json(text, {path, 1});
  if (!document.is_array()) throw InputError({path}, "the catalog is not a list", layout);
  if (document.get_array().empty()) throw InputError({path}, "the catalog lists no model", layout);

  const std::vector<EntryLines> lines = lines_of_entries(text);
  Catalog catalog{path};
  std::set<std::string> names;
  for (const json::value& item : document.get_array()) {
    const std::size_t index = catalog.entries.size();
    if (!item.is_object())
      throw InputError({path}, fmt::format("item {} is not an object", index + 1), layout);
    const CatalogEntry& entry =
        catalog.entries.emplace_back(read_entry({item.get_object(), path, lines.at(index)}));
    if (!names.insert(entry.model_name).second) {
      throw InputError(entry.where, fmt::format("a second model is named '{}'", printable(entry.model_name)),
                       "rename it, as gates and histories go by this name");
    }
  }
  return catalog;
}

json::object to_json(const CatalogEntry& entry) {
  json::object env;
  for (const auto& [name, value] : entry.env) env[name] = value;
  return {{"model_name", entry.model_name},
          {"model_path", entry.model_path},
          {"runner", entry.runner},
          {"test_level", name_of(entry.level)},
          {"extra_args", json::array(entry.extra_args.begin(), entry.extra_args.end())},
          {"env", std::move(env)},
          {"threshold", or_null(entry.gate.threshold)},
          {"draft_threshold", or_null(entry.gate.draft_threshold)},
          {"baseline", or_null(entry.gate.baseline)},
          {"form", name_of(entry.settings.form)},
          {"few_shot", entry.settings.shots},
          {"max_tokens", entry.settings.max_tokens},
          {"concurrency", entry.concurrency},
          {"warnings", json::array(entry.warnings.begin(), entry.warnings.end())}};
}

}  // namespace wattmark::eval
