#include "mesh/order.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "mesh/json_walk.hpp"

namespace wattmark::mesh {
namespace {

// Quotes and brackets are left out, or all short prompts would seem to share a prefix.
void append_contents(std::string& out, std::string_view value, std::size_t enough) {
  if (value.starts_with('"') || value.starts_with('[')) value = inside(value);
  if (value != "null") append_plain_letters(out, value, enough);
}

void append_message(std::string& out, std::string_view message, std::size_t enough) {
  for (JsonWalk field(message); field.next();) {
    if (field.key() == "role") continue;
    if (field.key() != "content" || !field.value().starts_with('[')) {
      append_contents(out, field.value(), enough);
      continue;
    }
    for (JsonWalk part(field.value()); part.next();) {
      const std::string_view text = raw_member(part.value(), "text");
      append_contents(out, text.empty() ? part.value() : text, enough);
    }
  }
}

// An array of token ids is one prompt; an array of texts or of arrays is several.
bool holds_prompts(std::string_view value) {
  JsonWalk items(value);
  return value.starts_with('[') && items.next() &&
         (items.value().starts_with('"') || items.value().starts_with('['));
}

}  // namespace

std::string& Edit::set(std::string_view key, std::string_view value) {
  dropped.push_back(key);
  return added.append(",\"").append(key).append("\":").append(value);
}

void Edit::clear() {
  dropped.clear();
  added.clear();
}

std::string_view Order::read(std::string body, Endpoint endpoint) {
  clear();
  body_ = std::move(body);
  endpoint_ = endpoint;
  std::string_view text = body_;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  JsonWalk walk(text);
  while (walk.next()) {
    if (members_.size() == max_order_members) return "The body has more than 1024 fields.";
    members_.push_back({plain(walk.key()), walk.value(), walk.member()});
  }
  if (!walk.ended_well() || !trimmed(text).starts_with('{')) return "The body is not a JSON object.";
  if (const std::string_view model = raw("model"); model.starts_with('"')) model_ = plain(inside(model));
  streams_ = raw("stream") == "true";
  return {};
}

void Order::clear() {
  std::string().swap(body_);
  members_.clear();
  unescaped_.clear();
  model_ = {};
  streams_ = false;
}

std::string_view Order::plain(std::string_view contents) {
  return contents.find('\\') == std::string_view::npos ? contents
                                                       : unescaped_.emplace_front(unescaped(contents));
}

std::string_view Order::raw(std::string_view key) const {
  const auto found = std::find_if(members_.rbegin(), members_.rend(),
                                  [key](const Member& member) { return member.key == key; });
  return found == members_.rend() ? std::string_view() : found->value;
}

std::string_view Order::prompt() const {
  if (endpoint_ == Endpoint::chat) return {};
  if (endpoint_ == Endpoint::completions) return raw("prompt");
  const std::string_view text = raw("text");
  return text.empty() || text == "null" ? raw("input_ids") : text;
}

std::size_t Order::batch_items() const {
  std::size_t items = 0;
  if (holds_prompts(prompt())) {
    for (JsonWalk walk(prompt()); walk.next();) ++items;
  } else if (const auto count = parse_double(raw("n")); count >= 2) {
    // Python's servers take 2.0 for 2.
    items = static_cast<std::size_t>(std::min<double>(*count, max_batch_items + 1));
  }
  return items;
}

void Order::append_text(std::string& out, std::size_t enough) const {
  if (endpoint_ == Endpoint::chat) {
    for (JsonWalk message(raw("messages")); out.size() < enough && message.next();) {
      append_message(out, message.value(), enough);
      out += '\n';
    }
  } else if (JsonWalk first(prompt()); holds_prompts(prompt()) && first.next()) {
    append_contents(out, first.value(), enough);
  } else {
    append_contents(out, prompt(), enough);
  }
}

void Order::append_payload(std::string& out, const Edit& edit) const {
  const auto begin = [&out](std::size_t size) {
    out.append("Content-Length: ").append(std::to_string(size)).append("\r\n\r\n");
    out.reserve(out.size() + size);
  };
  if (edit.added.empty()) {
    begin(body_.size());
    out += body_;
    return;
  }
  const auto is_kept = [&edit](const Member& member) {
    return std::ranges::find(edit.dropped, member.key) == edit.dropped.end();
  };
  std::size_t size = edit.added.size() + 1;
  for (const Member& member : members_) size += is_kept(member) ? member.whole.size() + 1 : 0;
  begin(size);
  const std::size_t first_comma = out.size();
  for (const Member& member : members_) {
    if (is_kept(member)) out.append(",").append(member.whole);
  }
  out.append(edit.added).append("}")[first_comma] = '{';
}

}  // namespace wattmark::mesh
