#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "workload/filler.hpp"
#include "workload/spec.hpp"

namespace wattmark::workload {

enum class Role : std::uint8_t { system, user, assistant };

// Writes a prompt straight into its JSON: an array of messages for chat, one running string for completions.
class Transcript {
 public:
  explicit Transcript(Endpoint endpoint) : chat_(endpoint == Endpoint::chat) {}

  void reserve_words(std::uint32_t words);
  // Starts a message, unless that role is already speaking.
  void speak_as(Role role);
  void add_filler(const Filler& filler, std::uint64_t seed, std::uint32_t words);
  void add_text(std::string_view text);
  // Chat only: finished message objects, with commas between them.
  void add_messages(std::string_view messages_json);

  std::size_t bytes() const { return json_.size(); }
  std::string json() const& { return Transcript(*this).json(); }
  std::string json() &&;

 private:
  void end_message();

  bool chat_;
  std::string json_ = chat_ ? "[" : "\"";
  std::optional<Role> speaker_;
  bool opens_text_ = true;
};

// "[rid:<12 hex>]" and a blank line: text that no other play begins with.
std::string replay_marker(std::uint64_t seed);

// Puts plain `text` before the first text of a finished prompt.
void prepend_text(std::string& prompt_json, std::string_view text);

}  // namespace wattmark::workload
