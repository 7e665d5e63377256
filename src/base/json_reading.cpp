#include "base/json_reading.hpp"

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/value_stack.hpp>
#include <string>

#include "base/text.hpp"

namespace wattmark {
namespace {

// Boost's parser calls these. Each returns whether to go on.
class ValueBuilder {
  using Code = json::error_code;
  using Text = json::string_view;

 public:
  static constexpr std::size_t max_object_size = json::object::max_size(),
                               max_array_size = json::array::max_size(),
                               max_key_size = json::string::max_size(), max_string_size = max_key_size;

  json::value release() { return stack_.release(); }

  bool on_document_begin(Code&) { return stack_.reset(), true; }
  static bool on_document_end(Code&) { return true; }
  static bool on_object_begin(Code&) { return true; }
  bool on_object_end(std::size_t size, Code&) { return stack_.push_object(size), true; }
  static bool on_array_begin(Code&) { return true; }
  bool on_array_end(std::size_t size, Code&) { return stack_.push_array(size), true; }
  bool on_key_part(Text part, std::size_t, Code&) { return stack_.push_chars(part), true; }
  bool on_key(Text end, std::size_t, Code&) { return stack_.push_key(end), true; }
  bool on_string_part(Text part, std::size_t, Code&) { return stack_.push_chars(part), true; }
  bool on_string(Text end, std::size_t, Code&) { return stack_.push_string(end), true; }
  bool on_int64(std::int64_t number, Text, Code&) { return stack_.push_int64(number), true; }
  bool on_uint64(std::uint64_t number, Text, Code&) { return stack_.push_uint64(number), true; }
  bool on_bool(bool truth, Code&) { return stack_.push_bool(truth), true; }
  bool on_null(Code&) { return stack_.push_null(), true; }
  static bool on_comment_part(Text, Code&) { return true; }
  static bool on_comment(Text, Code&) { return true; }
  // The text is written at once, so a number is never in parts.
  static bool on_number_part(Text, Code&) { return true; }

  bool on_double(double rough, Text digits, Code&) {
    stack_.push_double(parse_double(digits).value_or(rough));  // Past a double's range, 0 or infinity.
    return true;
  }

 private:
  json::value_stack stack_;
};

}  // namespace

JsonReading read_json_exactly(std::string_view text) {
  json::parse_options options;
  options.max_depth = max_json_depth;
  json::basic_parser<ValueBuilder> parser(options);
  JsonReading reading;
  reading.bytes_taken =
      std::min(parser.write_some(false, text.data(), text.size(), reading.error), text.size());
  if (!reading.error && reading.bytes_taken < text.size()) reading.error = json::error::extra_data;
  if (!reading.error) reading.value = parser.handler().release();
  return reading;
}

}  // namespace wattmark
