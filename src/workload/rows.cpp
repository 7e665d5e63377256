#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "workload/file_rules.hpp"
#include "workload/lengths.hpp"
#include "workload/script.hpp"

namespace wattmark::workload {
namespace {

using FieldNames = std::initializer_list<std::string_view>;

const FieldNames prompt_fields{"input_length", "text", "prompt", "text_input", "texts", "messages"};
const FieldNames output_fields{"output_length", "output_tokens", "max_tokens", "max_completion_tokens"};
const FieldNames other_fields{"hash_ids", "timestamp", "delay", "session_id", "turns", "role", "type", "id"};
// Leaving these out would measure a lighter request than the file describes.
const FieldNames refused_fields{"image", "images", "image_uuids", "audio", "audios",
                                "video", "videos", "payload",     "tools", "extra"};
constexpr std::size_t max_ignored_fields_named = 8;

bool is_among(std::string_view key, FieldNames names) {
  return std::ranges::find(names, key) != names.end();
}

// The one of `names` that the row has; empty if it has none.
std::string_view sole_field(const Entry& row, FieldNames names) {
  std::string_view found;
  for (const std::string_view name : names) {
    if (!row.has(name)) continue;
    if (!found.empty())
      row.reject(fmt::format("the row has both '{}' and '{}'", found, name), "keep one of them");
    found = name;
  }
  return found;
}

// AIPerf's `texts`: strings, or objects that list them under `contents`.
void join_texts(const Entry& row, const json::value& texts, std::string& out) {
  if (texts.is_string()) {
    out.append(out.empty() ? "" : " ").append(texts.get_string());
  } else if (texts.is_array()) {
    for (const json::value& part : texts.get_array()) join_texts(row, part, out);
  } else if (const json::value* contents = member(texts, "contents")) {
    join_texts(row, *contents, out);
  } else {
    row.reject("'texts' holds something other than text", "make it a list of strings");
  }
}

class RowReader {
 public:
  RowReader(const Spec& spec, const Tokenizer* tokenizer) : spec_(spec), tokenizer_(tokenizer) {}

  void add(const Entry& row) {
    std::vector<Step>& steps = conversation_of(row).steps;
    if (!row.has("turns")) return steps.push_back(read_step(row));
    check_fields(row);
    const std::vector<Entry> turns = row.objects("turns");
    if (turns.empty()) row.reject("'turns' is empty", "add a turn or remove the row");
    const std::size_t first = steps.size();
    for (const Entry& turn : turns) {
      Step& step = steps.emplace_back(read_step(turn));
      if (step.form == Step::Form::text) step.follows_history = true;
    }
    if (!steps[first].timestamp_ms) steps[first].timestamp_ms = row.number("timestamp");
  }

  Scripts finish() && {
    scripts_.shape.kind = is_trace_ ? "mooncake" : "prompts";
    warn_of_empty_outputs(empty_outputs_, scripts_.warnings);
    if (!ignored_.empty()) {
      const std::vector<std::string> names(ignored_.begin(), ignored_.end());
      scripts_.warnings.push_back("ignored_fields: nothing reads these fields of the file: " +
                                  joined(names, ", "));
    }
    return std::move(scripts_);
  }

 private:
  Script& conversation_of(const Entry& row) {
    std::vector<Script>& all = scripts_.conversations;
    if (const auto session = row.name("session_id")) {
      const auto [known, is_new] = sessions_.try_emplace(*session, all.size());
      if (!is_new) return all[known->second];
    }
    return all.emplace_back(Script{.line = row.where().line});
  }

  void check_fields(const Entry& row) {
    for (const auto& field : row.fields()) {
      const std::string_view key = field.key();
      const std::string plain_key = lowered(trimmed(key));
      if (field.value().is_null()) continue;
      if (is_among(plain_key, refused_fields)) {
        row.reject(fmt::format("'{}' is not supported", plain_key),
                   "remove it; a row gives its prompt as text, chat messages or a length");
      }
      if (is_among(plain_key, prompt_fields) || is_among(plain_key, output_fields) ||
          is_among(plain_key, other_fields)) {
        row.require(plain_key);
      } else if (ignored_.size() < max_ignored_fields_named) {
        ignored_.insert(printable(key, 40));
      }
    }
  }

  Step read_step(const Entry& row) {
    check_fields(row);
    Step step{.timestamp_ms = row.number("timestamp"), .delay_ms = row.non_negative("delay")};
    const std::string_view prompt = sole_field(row, prompt_fields);
    if (prompt.empty()) {
      row.reject("the row has no prompt",
                 "give it 'text', 'prompt', 'messages', or 'input_length' for a trace");
    }
    if (prompt == "input_length") {
      read_blocks(row, step);
    } else if (row.has("hash_ids")) {
      row.reject(fmt::format("the row has both '{}' and 'hash_ids'", prompt), "keep one of them");
    } else if (prompt == "messages") {
      read_messages(row, step);
    } else {
      read_text(row, prompt, step);
    }
    is_trace_ = is_trace_ || prompt == "input_length" || prompt == "text_input";
    if (const std::string_view output = sole_field(row, output_fields); !output.empty()) {
      step.output_tokens = read_output_tokens(row, output, empty_outputs_);
    }
    return step;
  }

  void read_blocks(const Entry& row, Step& step) const {
    const std::uint32_t tokens = *row.tokens("input_length", 1);
    const std::uint32_t blocks = (tokens - 1) / spec_.mooncake_block_tokens + 1;
    step.input_tokens = tokens;
    step.hash_ids = row.ids("hash_ids");
    step.follows_history = step.hash_ids.empty();
    if (step.hash_ids.empty() || step.hash_ids.size() == blocks) return;
    row.reject(
        fmt::format("'input_length' is {} tokens, which is {} of the {}-token blocks, but 'hash_ids' has {}",
                    tokens, blocks, spec_.mooncake_block_tokens, step.hash_ids.size()),
        "give one id to each block, the last partial one included");
  }

  void read_text(const Entry& row, std::string_view key, Step& step) const {
    if (const auto role = row.text("role"); role && *role != "user") {
      row.reject(fmt::format("a turn has the role '{}'", printable(*role, 40)),
                 "give other roles in 'messages'");
    }
    step.form = Step::Form::text;
    step.follows_history = key == "text_input";
    if (key == "texts") {
      join_texts(row, *row.find(key), step.content);
    } else {
      step.content = *row.text(key);
    }
    if (trimmed(step.content).empty())
      row.reject(fmt::format("'{}' is empty", key), "fill it or remove the row");
    if (tokenizer_ != nullptr) step.input_tokens = held_tokens(tokenizer_->encode(step.content).size());
  }

  void read_messages(const Entry& row, Step& step) const {
    if (spec_.endpoint != Endpoint::chat) {
      row.reject("'messages' cannot go to the completions endpoint", "use the chat endpoint, or give 'text'");
    }
    const std::vector<Entry> messages = row.objects("messages");
    if (messages.empty()) row.reject("'messages' is empty", "add a message or remove the row");
    std::uint64_t tokens = 0;
    for (const Entry& message : messages) {
      message.require("role");
      tokens += message_tokens(message);
    }
    const std::string list = compact_json(*row.find("messages"));
    step.form = Step::Form::messages;
    step.content = list.substr(1, list.size() - 2);
    if (tokenizer_ != nullptr) step.input_tokens = held_tokens(tokens);
  }

  std::uint64_t message_tokens(const Entry& message) const {
    const auto count = [&](std::optional<std::string_view> text) {
      return text && tokenizer_ != nullptr ? tokenizer_->encode(*text).size() : 0;
    };
    const json::value* content = message.find("content");
    if (content == nullptr && !message.has("tool_calls")) message.require("content");
    if (content == nullptr || !content->is_array()) return count(message.text("content"));
    std::uint64_t tokens = 0;
    for (const Entry& part : message.objects("content")) tokens += count(part.text("text"));
    return tokens;
  }

  const Spec& spec_;
  const Tokenizer* tokenizer_;
  Scripts scripts_;
  std::unordered_map<std::string, std::size_t> sessions_;
  std::set<std::string> ignored_;
  std::uint64_t empty_outputs_ = 0;
  bool is_trace_ = false;
};

}  // namespace

Scripts read_rows(const EntryFile& file, const Spec& spec, const Tokenizer* tokenizer) {
  RowReader reader(spec, tokenizer);
  std::uint64_t rows = 0;
  file.for_each([&](const Entry& row) {
    reader.add(row);
    return ++rows != spec.max_entries;
  });
  return std::move(reader).finish();
}

}  // namespace wattmark::workload
