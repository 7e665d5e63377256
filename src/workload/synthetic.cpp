#include "workload/synthetic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/random.hpp"
#include "workload/history.hpp"
#include "workload/lengths.hpp"
#include "workload/seeds.hpp"

namespace wattmark::workload {
namespace {

constexpr std::uint32_t max_synthetic_turns = 100'000;

class SyntheticConversation final : public Conversation {
 public:
  SyntheticConversation(const Spec& spec, const Tokenizer* tokenizer, std::uint64_t play,
                        const Casting& casting)
      : spec_(spec),
        tokenizer_(tokenizer),
        filler_(casting.filler),
        random_(derive_seed({casting.seed, stream::conversation, play})),
        // In rotation, so that each prefix gets an equal share.
        prefix_seed_(derive_seed({casting.seed, stream::shared_prefix, play % spec.prefix_pool})),
        turns_(draw_turns()),
        history_(spec.endpoint) {}

  bool needs_reply() const override { return sent_ > 0 && sent_ < turns_; }

  std::optional<Turn> next_turn(std::string_view reply) override {
    if (sent_ == turns_) return std::nullopt;
    Turn turn{.number = sent_};
    const std::uint32_t input_tokens = draw_length(*spec_.input, random_);
    if (sent_ == 0) {
      turn.planned_cached_tokens = spec_.prefix_tokens;
      write_opening(input_tokens);
    } else {
      history_.add_reply(reply, asked_tokens_, filler_, random_.next(), tokenizer_);
      turn.planned_cached_tokens = history_.tokens.value_or(held_tokens(history_.transcript.bytes()));
      turn.delay = draw_delay();
      history_.transcript.speak_as(Role::user);
      history_.transcript.add_filler(filler_, random_.next(), std::max(1U, filler_.words_for(input_tokens)));
    }
    history_.count(input_tokens);
    if (spec_.output) asked_tokens_ = draw_length(*spec_.output, random_);
    turn.input_tokens = history_.tokens;
    turn.output_tokens = asked_tokens_;
    turn.prompt_json = ++sent_ == turns_ ? std::move(history_.transcript).json() : history_.transcript.json();
    return turn;
  }

 private:
  std::uint32_t draw_turns() {
    if (spec_.turns_deviation == 0) return spec_.turns;
    return draw_length({spec_.turns, 1, max_synthetic_turns, spec_.turns_deviation}, random_);
  }

  Duration draw_delay() {
    return from_seconds(std::max(0.0, random_.normal(spec_.turn_delay_s, spec_.turn_delay_deviation_s)));
  }

  void write_opening(std::uint32_t input_tokens) {
    const std::uint32_t words = filler_.words_for_prompt(spec_.prefix_tokens + input_tokens);
    const std::uint32_t shared_words = std::min(filler_.words_for(spec_.prefix_tokens), words - 1);
    history_.transcript.reserve_words(words);
    history_.transcript.speak_as(Role::user);
    history_.transcript.add_filler(filler_, prefix_seed_, shared_words);
    history_.transcript.add_filler(filler_, random_.next(), words - shared_words);
    history_.count(spec_.prefix_tokens);
  }

  const Spec& spec_;
  const Tokenizer* tokenizer_;
  const Filler& filler_;
  Random random_;
  std::uint64_t prefix_seed_;
  std::uint32_t turns_, sent_ = 0;
  History history_;
  std::optional<std::uint32_t> asked_tokens_;
};

class SyntheticWorkload final : public Workload {
 public:
  SyntheticWorkload(Spec spec, const Tokenizer* tokenizer) : spec_(std::move(spec)), tokenizer_(tokenizer) {}

  records::WorkloadShape shape() const override {
    records::WorkloadShape shape{.kind = "synthetic", .isl = spec_.input->mean};
    shape.settings["endpoint"] = endpoint_name(spec_.endpoint);
    describe_lengths(*spec_.input, "input", shape);
    if (spec_.output) {
      shape.osl = spec_.output->mean;
      describe_lengths(*spec_.output, "output", shape);
    }
    const auto note = [&](const char* key, double value) {
      if (value > 0) shape.settings[key] = fmt::format("{}", value);
    };
    note("prefix_tokens", spec_.prefix_tokens);
    if (spec_.prefix_tokens > 0) note("prefix_pool", spec_.prefix_pool);
    if (spec_.turns > 1 || spec_.turns_deviation > 0) {
      note("turns", spec_.turns);
      note("turns_deviation", spec_.turns_deviation);
      note("turn_delay_s", spec_.turn_delay_s);
      note("turn_delay_deviation_s", spec_.turn_delay_deviation_s);
    }
    return shape;
  }

  std::uint32_t typical_input_tokens() const override { return spec_.prefix_tokens + spec_.input->mean; }

  std::unique_ptr<Conversation> open(std::uint64_t play, const Casting& casting) const override {
    return std::make_unique<SyntheticConversation>(spec_, tokenizer_, play, casting);
  }

 private:
  Spec spec_;
  const Tokenizer* tokenizer_;
};

void check_synthetic(const Spec& spec) {
  if (!spec.input) throw InputError("there is nothing to send", "give an input length or a trace file");
  check_lengths(*spec.input, "input");
  if (spec.prefix_pool < 1)
    throw InputError("the pool of shared prefixes is empty", "use 1 or more prefixes");
  if (spec.turns < 1 || spec.turns > max_synthetic_turns) {
    throw InputError(fmt::format("a conversation of {} turns is out of range", spec.turns),
                     fmt::format("use 1 to {} turns", max_synthetic_turns));
  }
  for (const double value : {spec.turns_deviation, spec.turn_delay_s, spec.turn_delay_deviation_s}) {
    if (std::isfinite(value) && value >= 0) continue;
    throw InputError(fmt::format("a turn delay or deviation is {}", value), "use 0 or more");
  }
  const std::uint64_t last_prompt = spec.prefix_tokens + std::uint64_t{spec.turns} * spec.input->mean +
                                    std::uint64_t{spec.turns - 1} * (spec.output ? spec.output->mean : 0);
  if (last_prompt > max_prompt_tokens) {
    throw InputError(
        fmt::format("prompts would grow to {} tokens, past the limit of {}", last_prompt, max_prompt_tokens),
        "use a shorter prefix, shorter turns or fewer of them");
  }
}

}  // namespace

std::unique_ptr<Workload> make_synthetic_workload(const Spec& spec, const Tokenizer* tokenizer) {
  check_synthetic(spec);
  return std::make_unique<SyntheticWorkload>(spec, tokenizer);
}

}  // namespace wattmark::workload
