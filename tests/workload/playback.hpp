#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "support/scratch.hpp"
#include "workload/workload.hpp"

// Plays workloads without a server, and reads their prompts as a server would.
namespace wattmark::workload::playback {

using Strings = std::vector<std::string>;

struct Request {
  Turn turn;
  Strings roles, contents;
  std::string text;  // All contents, with a space between.
  std::vector<std::vector<Request>> sub_agents;
  std::uint32_t turns_beside = 0;

  std::size_t words() const { return count_words(text); }
  double delay_s() const { return to_seconds(turn.delay); }
};

using Requests = std::vector<Request>;

inline Requests play_out(Conversation& conversation, std::string_view reply = "fine thanks") {
  Requests requests;
  while (auto turn = conversation.next_turn(conversation.needs_reply() ? reply : "")) {
    Request request{.turn = std::move(*turn), .turns_beside = conversation.turns_beside()};
    const json::value prompt = parse_json(request.turn.prompt_json, {"prompt"});
    if (prompt.is_string()) {
      request.text = prompt.get_string();
    } else {
      for (const json::value& message : prompt.as_array()) {
        request.roles.emplace_back(message.at("role").as_string());
        request.contents.emplace_back(string_member(message, "content").value_or(""));
      }
      request.text = joined(request.contents, " ");
    }
    for (const auto& child : request.turn.sub_agents) request.sub_agents.push_back(play_out(*child));
    requests.push_back(std::move(request));
  }
  return requests;
}

inline std::size_t shared_words(std::string_view a, std::string_view b) {
  std::size_t end = 0;
  while (end < a.size() && end < b.size() && a[end] == b[end]) ++end;
  const auto ends_word = [&](std::string_view text) { return end == text.size() || text[end] == ' '; };
  while (end > 0 && !(ends_word(a) && ends_word(b))) --end;
  return count_words(a.substr(0, end));
}

class WorkloadTest : public ::testing::Test {
 protected:
  void load() { workload = make_workload(spec, tokenizer); }

  void load(std::string_view content) {
    spec.file = scratch.write("input.jsonl", content);
    load();
  }

  std::string refusal(std::string_view content) {
    return testing::input_error_of([&] { load(content); });
  }

  Requests play(std::uint64_t number, std::string_view reply = "fine thanks") const {
    return play_out(*workload->open(number, casting), reply);
  }

  Request first(std::uint64_t number) const { return std::move(play(number).front()); }

  testing::Scratch scratch;
  Spec spec{.start_max_ratio = 0};
  const Tokenizer* tokenizer = nullptr;
  Filler filler;
  Casting casting{.filler = filler, .seed = 7};
  std::unique_ptr<Workload> workload;
};

}  // namespace wattmark::workload::playback
