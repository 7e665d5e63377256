#include "base/yaml.hpp"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace wattmark::yaml {
namespace {

constexpr std::size_t bytes_per_node = 32;

std::string text_of(const yaml_char_t* text) {
  return text == nullptr ? std::string() : reinterpret_cast<const char*>(text);
}

// In YAML copied from a page, no-break spaces would become parts of keys and values. Quotes keep theirs.
std::string with_plain_spaces(std::string_view text) {
  std::string plain, unquoted;
  const auto flush = [&] {
    make_spaces_plain(unquoted);
    plain += std::exchange(unquoted, {});
  };
  char quote = 0, previous = ' ';
  for (const char c : text) {
    const bool escaped = quote == '"' && previous == '\\';
    // The last two are the final bytes of the no-break spaces.
    const bool starts_word = std::string_view(" \t\n[{,:\xA0\xAF").find(previous) != std::string_view::npos;
    (quote != 0 ? plain : unquoted) += c;
    if (c == '\n' || (c == quote && !escaped)) {
      quote = 0;
    } else if (quote == 0 && starts_word && (c == '"' || c == '\'')) {
      flush();
      quote = c;
    }
    previous = escaped ? '.' : c;
  }
  flush();
  return plain;
}

std::string syntax_remedy(std::string_view line) {
  if (line.find('\t') != std::string_view::npos) return "indent with spaces, not tabs";
  if (line.starts_with("```")) return "remove Markdown's ``` lines";
  if (line.find("${") != std::string_view::npos)
    return "inside [ ] or { }, put quotes around a value with ${NAME}";
  return "check the indentation, brackets and quotes here and just above";
}

// libyaml's events, one at a time.
class Events {
 public:
  Events(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) throw syntax_error();
    return event_.type;
  }
  const yaml_event_t& current() const { return event_; }
  std::size_t line() const { return event_.start_mark.line + 1; }
  InputError error(std::size_t line, std::string problem, std::string remedy) const {
    return {{file_, line}, std::move(problem), std::move(remedy)};
  }

 private:
  InputError syntax_error() const {
    const auto lines = split(text_, '\n');
    // A bad character is found ahead of the parse, and has only an offset.
    const std::size_t index = parser_.error == YAML_READER_ERROR
                                  ? std::ranges::count(text_.substr(0, parser_.problem_offset), '\n')
                                  : std::min(parser_.problem_mark.line, lines.size() - 1);
    std::string problem =
        fmt::format("not valid YAML: {}", parser_.problem != nullptr ? parser_.problem : "no memory");
    if (parser_.context != nullptr && parser_.context_mark.line != index) {
      problem += fmt::format(", {} from line {}", parser_.context, parser_.context_mark.line + 1);
    }
    return error(index + 1, problem, syntax_remedy(lines[index]));
  }

  std::string_view text_;
  std::string file_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

class TreeBuilder {
 public:
  TreeBuilder(Events& events, std::deque<Node>& nodes) : events_(events), nodes_(nodes) {}

  const Node& only_document() {
    const Node* root = &nodes_.emplace_back();
    events_.advance();
    while (events_.advance() == YAML_DOCUMENT_START_EVENT) {
      const std::size_t line = events_.line();
      events_.advance();
      const Node& found = node(1);
      events_.advance();
      if (found.kind == Kind::null) continue;
      if (root->kind != Kind::null) {
        throw events_.error(line, "a second YAML document starts here",
                            "remove the '---', or split the file");
      }
      root = &found;
    }
    return *root;
  }

 private:
  struct Anchored {
    const Node* node = nullptr;
    std::size_t bytes = 0, height = 0;
  };

  const Node& node(std::size_t depth) {
    if (events_.current().type == YAML_ALIAS_EVENT) return alias(depth);
    const auto [anchor, tag] = properties();
    const std::size_t bytes_before = bytes_;
    const std::size_t deepest_before = std::exchange(deepest_, 0);
    grow(bytes_per_node, depth);

    Node& built = nodes_.emplace_back();
    built.line = events_.line();
    if (events_.current().type == YAML_SCALAR_EVENT) {
      fill_scalar(built, tag == YAML_STR_TAG);
    } else if (events_.current().type == YAML_SEQUENCE_START_EVENT) {
      built.kind = Kind::list;
      while (events_.advance() != YAML_SEQUENCE_END_EVENT) built.items.push_back(&node(depth + 1));
    } else {
      fill_map(built, depth);
    }
    // Known only from here on, so no node can contain itself.
    if (!anchor.empty()) anchors_[anchor] = {&built, bytes_ - bytes_before, deepest_ - depth};
    deepest_ = std::max(deepest_, deepest_before);
    return built;
  }

  std::pair<std::string, std::string> properties() const {
    const auto& event = events_.current();
    const auto of = [](const auto& data) { return std::pair(text_of(data.anchor), text_of(data.tag)); };
    auto found = event.type == YAML_SCALAR_EVENT           ? of(event.data.scalar)
                 : event.type == YAML_SEQUENCE_START_EVENT ? of(event.data.sequence_start)
                                                           : of(event.data.mapping_start);
    if (!found.second.empty() && !found.second.starts_with("tag:yaml.org,2002:")) {
      throw events_.error(events_.line(), fmt::format("unknown tag '{}'", printable(found.second, 60)),
                          "remove it, or put quotes around a value that starts with '!'");
    }
    return found;
  }

  const Node& alias(std::size_t depth) {
    const std::string name = text_of(events_.current().data.alias.anchor);
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      throw events_.error(events_.line(),
                          fmt::format("'*{}' has no anchor that ends before it", printable(name, 60)),
                          "define the anchor first, or put quotes around a value that starts with '*'");
    }
    grow(found->second.bytes, depth + found->second.height);
    return *found->second.node;
  }

  void fill_scalar(Node& built, bool tagged_as_text) {
    const auto& scalar = events_.current().data.scalar;
    built.text.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    built.quoted = tagged_as_text || scalar.style != YAML_PLAIN_SCALAR_STYLE;
    if (!built.quoted && starts_with_curly_quote(built.text)) {
      throw events_.error(built.line, "a value starts with a curly quote, which YAML takes as part of it",
                          "replace the curly quotes with straight ones, or put straight ones around them");
    }
    const bool blank = built.text.empty() || built.text == "~" || equal_ignoring_case(built.text, "null");
    built.kind = blank && !built.quoted ? Kind::null : Kind::scalar;
    grow(built.text.size(), 0);
  }

  void fill_map(Node& built, std::size_t depth) {
    built.kind = Kind::map;
    std::unordered_map<std::string_view, std::size_t> line_of;
    std::vector<const Node*> merged;
    while (events_.advance() != YAML_MAPPING_END_EVENT) {
      const std::size_t line = events_.line();
      const Node& key = node(depth + 1);
      if (key.kind == Kind::list || key.kind == Kind::map) {
        throw events_.error(line, "a key is a list or a map",
                            "put quotes around a value that starts with '[' or '{'");
      }
      if (const auto [first, fresh] = line_of.emplace(key.text, line); !fresh) {
        throw events_.error(
            line, fmt::format("key '{}' is already set on line {}", printable(key.text, 60), first->second),
            key.text == "<<" ? "write '<<: [*first, *second]'" : "keep one of the two");
      }
      events_.advance();
      const Node& value = node(depth + 1);
      if (key.text == "<<" && !key.quoted) {
        merged = maps_to_merge(value, line);
      } else {
        built.entries.push_back({key.text, line, &value});
      }
    }
    for (const Node* source : merged) {
      for (const Entry& entry : source->entries) {
        if (line_of.emplace(entry.key, entry.line).second) built.entries.push_back(entry);
      }
    }
  }

  std::vector<const Node*> maps_to_merge(const Node& value, std::size_t line) const {
    auto maps = value.kind == Kind::list ? value.items : std::vector{&value};
    if (std::ranges::any_of(maps, [](const Node* item) { return item->kind != Kind::map; })) {
      throw events_.error(line, "'<<' can merge only maps", "give it '*anchor' of a map, or a list of those");
    }
    return maps;
  }

  void grow(std::size_t bytes, std::size_t depth) {
    bytes_ += bytes;
    deepest_ = std::max(deepest_, depth);
    if (depth > max_depth) {
      throw events_.error(events_.line(),
                          fmt::format("the file nests deeper than the limit of {}", max_depth), "flatten it");
    }
    if (bytes_ > max_expanded_bytes) {
      throw events_.error(events_.line(),
                          fmt::format("with its aliases expanded the file passes the limit of {} MiB",
                                      max_expanded_bytes / mebibyte),
                          "use fewer aliases of aliases, or split the file");
    }
  }

  Events& events_;
  std::deque<Node>& nodes_;
  std::unordered_map<std::string, Anchored> anchors_;
  std::size_t bytes_ = 0, deepest_ = 0;
};

}  // namespace

Document::Document(std::string_view text, const std::string& file)
    : nodes_(std::make_unique<std::deque<Node>>()) {
  // Custom tags are refused anyway, and libyaml takes quadratic time over a run of these.
  if (text.starts_with("%TAG ") || text.find("\n%TAG") != std::string_view::npos) {
    throw InputError({file}, "%TAG directives are not supported", "remove them");
  }
  std::string plain;
  if (text.find("\u00A0") != std::string_view::npos || text.find("\u202F") != std::string_view::npos) {
    plain = with_plain_spaces(text);
    text = plain;
  }
  Events events(text.empty() ? "" : text, file);
  root_ = &TreeBuilder(events, *nodes_).only_document();
}

Document read_file(const std::string& path) {
  return {read_text_file(path, max_file_bytes), path};
}

}  // namespace wattmark::yaml
