#include <algorithm>

#include "base/random.hpp"
#include "workload/file_rules.hpp"
#include "workload/history.hpp"
#include "workload/lengths.hpp"
#include "workload/script.hpp"
#include "workload/seeds.hpp"

namespace wattmark::workload {
namespace {

class ScriptedConversation final : public Conversation {
 public:
  ScriptedConversation(const Script& script, const Spec& spec, const Tokenizer* tokenizer, std::uint64_t play,
                       std::uint64_t pass, const Casting& casting)
      : steps_(script.steps),
        spec_(spec),
        tokenizer_(tokenizer),
        filler_(casting.filler),
        pass_seed_(derive_seed({casting.seed, stream::pass, pass})),
        random_(derive_seed({casting.seed, stream::conversation, play})),
        marks_text_(spec.cache_bust == CacheBust::always ||
                    (spec.cache_bust == CacheBust::repeats && (pass > 0 || casting.rehearsal))),
        history_(spec.endpoint) {}

  bool needs_reply() const override { return sent_ < steps_.size() && steps_[sent_].follows_history; }

  std::optional<Turn> next_turn(std::string_view reply) override {
    if (sent_ == steps_.size()) return std::nullopt;
    const Step& step = steps_[sent_];
    Turn turn{.planned_cached_tokens = step.repeated_tokens, .number = sent_, .delay = delay_before(step)};
    if (step.follows_history) {
      history_.add_reply(reply, asked_tokens_, filler_, random_.next(), tokenizer_);
      turn.planned_cached_tokens = history_.tokens.value_or(held_tokens(history_.transcript.bytes()));
    } else {
      history_ = History(spec_.endpoint);
      opens_with_text_ = step.form != Step::Form::filler;
    }
    write(step);
    history_.count(step.input_tokens);
    asked_tokens_ = step.output_tokens;
    if (!asked_tokens_ && spec_.output) asked_tokens_ = draw_length(*spec_.output, random_);
    turn.input_tokens = history_.tokens;
    turn.output_tokens = asked_tokens_;
    ++sent_;
    turn.prompt_json = needs_reply() ? history_.transcript.json() : std::move(history_.transcript).json();
    if (marks_text_ && opens_with_text_) mark(turn);
    return turn;
  }

 private:
  Duration delay_before(const Step& step) const {
    if (sent_ == 0) return {};
    if (step.delay_ms) return capped_gap(*step.delay_ms / 1e3, spec_);
    const std::optional<double> previous_ms = steps_[sent_ - 1].timestamp_ms;
    if (step.timestamp_ms && previous_ms) return capped_gap((*step.timestamp_ms - *previous_ms) / 1e3, spec_);
    return from_seconds(spec_.turn_delay_s);
  }

  void write(const Step& step) {
    Transcript& transcript = history_.transcript;
    if (step.form == Step::Form::messages) return transcript.add_messages(step.content);
    transcript.speak_as(Role::user);
    if (step.form == Step::Form::text) return transcript.add_text(step.content);
    if (!step.hash_ids.empty()) return write_blocks(step);
    const std::uint32_t words = step.follows_history ? std::max(1U, filler_.words_for(*step.input_tokens))
                                                     : filler_.words_for_prompt(*step.input_tokens);
    transcript.add_filler(filler_, random_.next(), words);
  }

  // Each block ends where the server will count its last token, so rounding never adds up.
  void write_blocks(const Step& step) {
    history_.transcript.reserve_words(filler_.words_for_prompt(*step.input_tokens));
    std::uint32_t tokens = 0;
    std::uint32_t words = 0;
    for (const std::uint64_t id : step.hash_ids) {
      tokens = std::min(tokens + spec_.mooncake_block_tokens, *step.input_tokens);
      const std::uint32_t more = filler_.words_for_prompt(tokens) - words;
      history_.transcript.add_filler(filler_, derive_seed({pass_seed_, stream::block, id}), more);
      words += more;
    }
  }

  // One marker serves a whole pass, so that what its prompts share stays shared.
  void mark(Turn& turn) const {
    const std::string marker = replay_marker(derive_seed({pass_seed_, stream::marker}));
    const std::size_t tokens = tokenizer_ != nullptr ? tokenizer_->encode(marker).size() : marker.size();
    prepend_text(turn.prompt_json, marker);
    if (turn.input_tokens) turn.input_tokens = held_tokens(*turn.input_tokens + tokens);
    turn.planned_cached_tokens = held_tokens(turn.planned_cached_tokens + tokens);
  }

  const std::vector<Step>& steps_;
  const Spec& spec_;
  const Tokenizer* tokenizer_;
  const Filler& filler_;
  std::uint64_t pass_seed_;
  Random random_;
  bool marks_text_, opens_with_text_ = false;
  History history_;
  std::uint32_t sent_ = 0;
  std::optional<std::uint32_t> asked_tokens_;
};

std::vector<Duration> start_times(const std::vector<Script>& conversations, const Spec& spec) {
  std::vector<Duration> starts;
  std::optional<double> previous_ms = conversations.front().steps.front().timestamp_ms;
  if (!previous_ms) return starts;
  double start_s = 0;
  for (const Script& script : conversations) {
    const double timestamp_ms = *script.steps.front().timestamp_ms;
    start_s += to_seconds(capped_gap((timestamp_ms - *previous_ms) / 1e3, spec));
    starts.push_back(from_seconds(start_s));
    previous_ms = timestamp_ms;
  }
  return starts;
}

class ScriptedWorkload final : public Workload {
 public:
  ScriptedWorkload(Scripts scripts, Spec spec, const Tokenizer* tokenizer)
      : scripts_(std::move(scripts)),
        spec_(std::move(spec)),
        tokenizer_(tokenizer),
        starts_(start_times(scripts_.conversations, spec_)) {
    if (!any_step(is_open_ended)) warn_of_unused_output(spec_, scripts_.warnings);
  }

  records::WorkloadShape shape() const override {
    records::WorkloadShape shape = scripts_.shape;
    if (spec_.output && any_step(is_open_ended)) {
      shape.osl = spec_.output->mean;
      describe_lengths(*spec_.output, "output", shape);
    }
    if (spec_.max_turns) shape.settings["max_turns"] = std::to_string(*spec_.max_turns);
    if (spec_.turn_delay_s > 0) shape.settings["turn_delay_s"] = compact_json(spec_.turn_delay_s);
    if (spec_.mooncake_block_tokens != Spec{}.mooncake_block_tokens) {
      shape.settings["block_tokens"] = std::to_string(spec_.mooncake_block_tokens);
    }
    if (spec_.cache_bust != CacheBust::repeats && any_step(is_text)) {
      shape.settings["cache_bust"] = spec_.cache_bust == CacheBust::always ? "always" : "never";
    }
    return shape;
  }

  std::optional<std::uint64_t> size() const override { return scripts_.conversations.size(); }
  bool uses_filler() const override { return any_step(std::not_fn(is_text)); }
  std::vector<std::string> warnings() const override { return scripts_.warnings; }

  std::uint32_t typical_input_tokens() const override {
    std::vector<std::uint32_t> lengths;
    lengths.reserve(scripts_.conversations.size());
    for (const Script& script : scripts_.conversations)
      lengths.push_back(script.steps.front().rough_tokens());
    return median_length(std::move(lengths));
  }

  std::optional<Duration> scheduled_at(std::uint64_t play) const override {
    if (starts_.empty()) return std::nullopt;
    // The next pass follows after the mean gap, which keeps the trace's rate.
    const double span_s = to_seconds(starts_.back());
    const double period_s = span_s > 0 ? span_s + span_s / static_cast<double>(starts_.size() - 1) : 1;
    const std::uint64_t pass = play / starts_.size();
    return from_seconds(static_cast<double>(pass) * period_s) + starts_[play % starts_.size()];
  }

  std::unique_ptr<Conversation> open(std::uint64_t play, const Casting& casting) const override {
    const std::vector<Script>& all = scripts_.conversations;
    return std::make_unique<ScriptedConversation>(all[play % all.size()], spec_, tokenizer_, play,
                                                  play / all.size(), casting);
  }

 private:
  static bool is_open_ended(const Step& step) { return !step.output_tokens; }
  static bool is_text(const Step& step) { return step.form != Step::Form::filler; }

  bool any_step(const std::function<bool(const Step&)>& holds) const {
    return std::ranges::any_of(scripts_.conversations, [&](const Script& script) {
      return std::ranges::any_of(script.steps, holds);
    });
  }

  Scripts scripts_;
  Spec spec_;
  const Tokenizer* tokenizer_;
  std::vector<Duration> starts_;
};

}  // namespace

std::unique_ptr<Workload> make_scripted_workload(Scripts scripts, const Spec& spec,
                                                 const Tokenizer* tokenizer) {
  arrange(scripts, spec);
  return std::make_unique<ScriptedWorkload>(std::move(scripts), spec, tokenizer);
}

}  // namespace wattmark::workload
