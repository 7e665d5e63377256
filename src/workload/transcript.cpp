#include "workload/transcript.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "base/random.hpp"

namespace wattmark::workload {
namespace {

void append_escaped(std::string& out, std::string_view text) {
  const std::size_t opening_quote = out.size();
  append_json_string(out, text);
  out.pop_back();
  out.erase(opening_quote, 1);
}

}  // namespace

void Transcript::reserve_words(std::uint32_t words) {
  json_.reserve(json_.size() + std::size_t{words} * 7 + 64);
}

void Transcript::speak_as(Role role) {
  if (!chat_ || speaker_ == role) return;
  static constexpr std::array<std::string_view, 3> openings{R"({"role":"system","content":")",
                                                            R"({"role":"user","content":")",
                                                            R"({"role":"assistant","content":")"};
  end_message();
  if (json_.size() > 1) json_ += ',';
  json_ += openings[static_cast<std::size_t>(role)];
  speaker_ = role;
  opens_text_ = true;
}

void Transcript::add_filler(const Filler& filler, std::uint64_t seed, std::uint32_t words) {
  filler.append(json_, seed, words, opens_text_);
  opens_text_ = opens_text_ && words == 0;
}

void Transcript::add_text(std::string_view text) {
  if (text.empty()) return;
  if (!opens_text_ && text.front() != ' ' && text.front() != '\n') json_ += ' ';
  append_escaped(json_, text);
  opens_text_ = text.back() == ' ' || text.back() == '\n';
}

void Transcript::add_messages(std::string_view messages_json) {
  end_message();
  if (json_.size() > 1) json_ += ',';
  json_ += messages_json;
}

std::string Transcript::json() && {
  end_message();
  json_ += chat_ ? ']' : '"';
  return std::move(json_);
}

void Transcript::end_message() {
  if (speaker_) json_ += "\"}";
  speaker_.reset();
}

std::string replay_marker(std::uint64_t seed) {
  return fmt::format("[rid:{:012x}]\n\n", Random(seed).next() >> 16);
}

void prepend_text(std::string& prompt_json, std::string_view text) {
  std::size_t at = prompt_json.starts_with('"') ? 1 : std::string::npos;
  // Quotes inside strings are escaped, so these match only keys: of a message, or of one of its parts.
  for (const std::string_view key : {R"("content":")", R"("text":")"}) {
    const std::size_t found = std::string_view(prompt_json).substr(0, at).find(key);
    if (found != std::string::npos) at = found + key.size();
  }
  if (at == std::string::npos) return;
  std::string escaped;
  append_escaped(escaped, text);
  prompt_json.insert(at, escaped);
}

}  // namespace wattmark::workload
