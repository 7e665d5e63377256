#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wattmark::mesh {

// Steps through the members of a JSON object, or the items of an array, as views of the text. It finds where
// values begin and end and leaves judging them to the worker: a parser would round long integers, and refuse
// the NaN and lone surrogates that Python servers write and read.
class JsonWalk {
 public:
  explicit JsonWalk(std::string_view container);

  bool next();
  // After next() has returned false: whether the text was one whole container.
  bool ended_well() const { return state_ == State::ended; }

  std::string_view key() const { return key_; }  // Without quotes, still escaped.
  std::string_view value() const { return value_; }
  std::string_view member() const { return member_; }  // Key and value.

 private:
  enum class State : std::uint8_t { first, later, ended, broken };

  char peek();
  bool take(char mark);
  bool skip_string();
  bool skip_value();
  bool read_member();

  std::string_view text_, key_, value_, member_;
  std::size_t at_ = 0;
  char closer_ = 0;
  State state_ = State::first;
};

// The text of a member's value; empty if there is none. Of duplicates the last counts.
std::string_view raw_member(std::string_view object, std::string_view key);

// What lies between the quotes or brackets of a string or container.
inline std::string_view inside(std::string_view value) {
  return value.substr(1, value.size() - 2);
}

// The contents of a string with its escapes undone, or as they are if they cannot be.
std::string unescaped(std::string_view contents);

// Appends JSON text with the escapes undone that some encoders write and others do not, until `out` has
// `enough` bytes.
void append_plain_letters(std::string& out, std::string_view text, std::size_t enough);

}  // namespace wattmark::mesh
