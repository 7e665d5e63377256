#include "eval/journal.hpp"

#include <fcntl.h>

#include <fstream>

#include "base/text.hpp"
#include "base/write_all.hpp"

namespace wattmark::eval {

std::vector<std::optional<Response>> Journal::read(std::size_t questions) const {
  std::vector<std::optional<Response>> responses(questions);
  std::ifstream file(path_);
  for (std::string line; std::getline(file, line);) {
    const json::value entry = try_parse_json(line).value_or(nullptr);
    const double index = number_member(entry, "index").value_or(-1);
    const auto text = string_member(entry, "text");
    if (!text || index < 0 || index >= static_cast<double>(questions)) continue;
    Response response{.text = std::string(*text),
                      .finish_reason = std::string(string_member(entry, "finish_reason").value_or("")),
                      .simulated = member(entry, "simulated") != nullptr};
    if (const auto tokens = number_member(entry, "output_tokens"))
      response.output_tokens = static_cast<std::uint32_t>(*tokens);
    responses[static_cast<std::size_t>(index)] = std::move(response);
  }
  return responses;
}

Drafting Journal::drafting() const {
  Drafting sum;
  std::ifstream file(path_);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(R"({"drafted")")) continue;
    const json::value entry = try_parse_json(line).value_or(nullptr);
    const auto drafted = number_member(entry, "drafted"), accepted = number_member(entry, "accepted");
    if (!drafted || !accepted) continue;
    sum.counts += {*drafted, *accepted, number_member(entry, "steps")};
    sum.replies += number_member(entry, "replies").value_or(0);
  }
  return sum;
}

void Journal::add(const Drafting& drafting) {
  append({{"drafted", drafting.counts.drafted},
          {"accepted", drafting.counts.accepted},
          {"steps", or_null(drafting.counts.steps)},
          {"replies", drafting.replies}});
}

void Journal::add(std::size_t index, const Response& response) {
  json::object entry{{"index", index},
                     {"text", response.text},
                     {"finish_reason", response.finish_reason},
                     {"output_tokens", or_null(response.output_tokens)}};
  if (response.simulated) entry["simulated"] = true;
  append(entry);
}

void Journal::append(const json::object& entry) {
  // The line break comes first, to end a line that an earlier run left open.
  const std::string line = "\n" + compact_json(entry);
  if (!file_) file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_ || !write_all(file_, line)) throw system_failure("cannot write " + printable(path_));
}

}  // namespace wattmark::eval
