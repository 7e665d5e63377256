#include "store/document.hpp"

#include <simdjson.h>
#include <utf8proc.h>

#include <algorithm>

namespace wattmark::store {
namespace {

json::value copy_of(simdjson::dom::element element) {
  using Type = simdjson::dom::element_type;
  switch (element.type()) {
    case Type::OBJECT: {
      const simdjson::dom::object fields(element);
      json::object object(fields.size());
      for (const auto field : fields) object.insert_or_assign(field.key, copy_of(field.value));
      return object;
    }
    case Type::ARRAY: {
      json::array array;
      for (const auto item : simdjson::dom::array(element)) array.push_back(copy_of(item));
      return array;
    }
    case Type::STRING:
      return json::string(std::string_view(element));
    case Type::INT64:
      return std::int64_t(element);
    case Type::UINT64:
      return std::uint64_t(element);
    case Type::DOUBLE:
      return double(element);
    case Type::BOOL:
      return bool(element);
    default:
      return nullptr;
  }
}

}  // namespace

std::string valid_utf8(std::string_view text) {
  if (simdjson::validate_utf8(text)) return std::string(text);
  std::string valid;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                         static_cast<utf8proc_ssize_t>(text.size()), &code);
    valid += length > 0 ? text.substr(0, length) : "\uFFFD";
    text.remove_prefix(length > 0 ? length : 1);
  }
  return valid;
}

std::string document_text(const json::value& document) {
  return valid_utf8(compact_json(document));
}

// Boost 1.81's parser can be off in a double's last bits; simdjson's rounds correctly.
json::value parse_document(const std::string& text) {
  thread_local simdjson::dom::parser parser;
  return copy_of(parser.parse(text).value());
}

bool same_document(const json::value& a, const json::value& b) {
  if (a.is_object() && b.is_object()) {
    return a.get_object().size() == b.get_object().size() &&
           std::ranges::all_of(a.get_object(), [&](const auto& field) {
             const json::value* other = b.get_object().if_contains(field.key());
             return other != nullptr && same_document(field.value(), *other);
           });
  }
  if (a.is_array() && b.is_array()) return std::ranges::equal(a.get_array(), b.get_array(), same_document);
  return document_text(a) == document_text(b);
}

}  // namespace wattmark::store
