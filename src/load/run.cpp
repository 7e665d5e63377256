#include "load/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "load/phase_runner.hpp"
#include "load/probe.hpp"
#include "load/scraper.hpp"
#include "load/tally.hpp"
#include "load/verdict.hpp"
#include "net/connection.hpp"
#include "records/drafts.hpp"
#include "telemetry/collectors/point_meter.hpp"

namespace wattmark::load {
namespace {

// Each use of the seed gets a stream of its own.
enum SeedUse : std::uint64_t { for_probes = 1, for_warm_up, for_measuring, for_arrivals };

// Fills in what the plan left open, now that the workload is known.
void resolve(Plan& plan, const workload::Workload& workload) {
  Pacing& pacing = plan.pacing;
  const bool has_timetable = workload.scheduled_at(0).has_value();
  if (!pacing.concurrency && !pacing.requests_per_s && has_timetable) pacing.fixed_schedule = true;
  if (pacing.fixed_schedule && !has_timetable) {
    throw InputError("a fixed schedule needs a trace with timestamps",
                     "give --concurrency or --request-rate instead");
  }
  if (!pacing.concurrency && !pacing.requests_per_s && !pacing.fixed_schedule) pacing.concurrency = 1;
  if (!plan.extent.any()) {
    const std::uint64_t lanes = pacing.requests_per_s ? 10 : pacing.concurrency.value_or(1);
    plan.extent.conversations = workload.size().value_or(10 * lanes);
  }
  for (const auto cap : {pacing.concurrency, pacing.max_in_flight})
    plan.threads = std::min(plan.threads, cap.value_or(max_threads));
  if (!plan.calibrate) plan.calibrate = plan.tokenizer.empty();
  if (!workload.uses_filler()) plan.calibrate = false;
  check(plan);
}

void make_room_for_connections(const Plan& plan) {
  const std::uint64_t limit = net::raise_open_file_limit();
  std::optional<std::uint64_t> connections = plan.pacing.concurrency;
  for (const auto cap : {std::optional<std::uint64_t>(plan.pacing.max_in_flight), plan.extent.requests}) {
    if (connections && cap) connections = std::min(*connections, *cap);
  }
  const std::uint64_t other_files = 32 + plan.threads;
  if (connections && *connections + other_files > limit) {
    throw InputError(fmt::format("{} connections need more open files than this process may have ({})",
                                 *connections, limit),
                     fmt::format("raise the hard limit ('ulimit -n {}'), or lower the concurrency",
                                 *connections + other_files));
  }
}

records::Pressure pressure_of(const Pacing& pacing) {
  return {.loop = pacing.fixed_schedule   ? "schedule"
                  : pacing.requests_per_s ? "open"
                                          : "closed",
          .concurrency = pacing.concurrency,
          .requests_per_s = pacing.requests_per_s,
          .speedup = pacing.fixed_schedule ? std::optional(pacing.speedup) : std::nullopt};
}

// Runs whose requests are worded, counted or paced differently stay off each other's curves.
void describe_requests(const Plan& plan, const Endpoint& endpoint, records::WorkloadShape& shape) {
  if (!endpoint.streams()) shape.settings["stream"] = "false";
  if (!endpoint.fixes_length()) shape.settings["ignore_eos"] = "false";
  json::object extra = to_json(plan)["target"].at("extra_body").as_object();
  for (const char* shown_above : {"stream", "ignore_eos"}) extra.erase(shown_above);
  for (const auto& field : extra)
    shape.settings["body." + std::string(field.key())] = compact_json(field.value());
  if (plan.count_with_tokenizer) shape.settings["token_counts"] = "tokenizer";
  const Pacing& pacing = plan.pacing;
  if (pacing.requests_per_s && pacing.arrivals == Arrivals::constant) shape.settings["arrivals"] = "constant";
  if (pacing.requests_per_s && pacing.arrivals == Arrivals::gamma && pacing.gamma_shape != 1) {
    shape.settings["arrivals"] = fmt::format("gamma {}", pacing.gamma_shape);
  }
  if (pacing.max_in_flight) shape.settings["max_in_flight"] = std::to_string(*pacing.max_in_flight);
}

bool speculates(const records::Point& point) {
  const auto hints = [](const auto& entry) {
    const std::string name = lowered(entry.first);
    return name.find("specul") != std::string::npos || name.find("spec_") != std::string::npos ||
           name.find("spec-") != std::string::npos || name.find("draft") != std::string::npos;
  };
  // An engine may list its counters of drafts while it makes none.
  return std::ranges::any_of(point.deployment.settings, hints) ||
         records::draft_counts_in(point.summary.server_metrics).drafted > 0;
}

// One point, from its first probe to its verdict.
class PointRun {
 public:
  PointRun(Plan plan, records::Sink& sink, const StopFlag& stop,
           const std::function<void(const Progress&)>& on_progress)
      : plan_(std::move(plan)),
        sink_(sink),
        stop_(stop),
        on_progress_(on_progress),
        budget_(plan_.max_total_tokens) {
    check(plan_);
    if (!plan_.tokenizer.empty()) tokenizer_ = workload::load_tokenizer(plan_.tokenizer);
    workload_ = workload::make_workload(plan_.workload, tokenizer_.get());
    if (tokenizer_ && workload_->uses_filler()) filler_ = workload::Filler(*tokenizer_);
    resolve(plan_, *workload_);
    make_room_for_connections(plan_);
    endpoint_.emplace(plan_.target, plan_.workload.endpoint, stop_);
    plan_.target.model = endpoint_->model();
    plan_.target.stream = endpoint_->streams();  // A body field, added or left out, can change it.
    check(plan_);
    warnings_ = workload_->warnings();
  }

  records::Point run(const Subject& subject) {
    describe(subject);
    settle_prompt_lengths();
    if (subject.power != nullptr) subject.power->begin();
    point_.started_at = wall_now();
    origin_ = steady_clock().now();
    sink_.begin_point(point_);
    PhaseRunner runner(plan_.threads, *endpoint_, origin_, {tokenizer_.get(), plan_.count_with_tokenizer},
                       budget_, stop_);
    warm_up(runner);
    const telemetry::Benchmark measured = measure(runner);
    if (subject.power != nullptr) subject.power->end(measured, point_, sink_);
    sink_.finish_point(point_);
    return point_;
  }

 private:
  bool agentic() const { return point_.workload.kind == "weka"; }

  // The pressure is mixed in, so that the points of a sweep share no prompt.
  std::uint64_t seed_for(SeedUse use) const {
    const Pacing& pacing = plan_.pacing;
    const double pace = pacing.requests_per_s ? *pacing.requests_per_s : -pacing.speedup;
    return derive_seed({plan_.seed, use, lanes(), std::bit_cast<std::uint64_t>(pace)});
  }
  std::uint32_t lanes() const { return plan_.pacing.concurrency.value_or(1); }

  void describe(const Subject& subject) {
    point_ = {.case_name = subject.case_name,
              .deployment = subject.deployment,
              .workload = workload_->shape(),
              .pressure = pressure_of(plan_.pacing),
              .plan = to_json(plan_),
              .run = subject.marks.run,
              .tags = subject.marks.tags};
    if (point_.deployment.model.empty()) point_.deployment.model = endpoint_->model();
    describe_requests(plan_, *endpoint_, point_.workload);
    point_.plan["chat_template"] = plan_.workload.endpoint == workload::Endpoint::chat;
    if (!subject.resolved_case.empty()) point_.plan["case"] = subject.resolved_case;
    if (const auto& proxy = endpoint_->route().proxy()) {
      warnings_.push_back("proxy: requests went through " + proxy->authority() +
                          ", whose delay is in every figure");
    }
  }

  void settle_prompt_lengths() {
    std::string basis = !workload_->uses_filler() ? "as_given" : tokenizer_ ? "tokenizer" : "words";
    if (*plan_.calibrate) {
      if (on_progress_) on_progress_({.phase = "calibrating"});
      const auto result = calibrate(*endpoint_, filler_, workload_->typical_input_tokens(),
                                    seed_for(for_probes), budget_, stop_);
      if (result.calibration) {
        basis = "calibrated";
        filler_.calibrate(*result.calibration);
        template_tokens_ = result.calibration->overhead_tokens;
        point_.plan["calibration"] = json::object{{"tokens_per_word", result.calibration->tokens_per_word},
                                                  {"overhead_tokens", template_tokens_}};
      } else {
        calibration_problem_ = result.problem;
      }
    }
    point_.plan["prompt_lengths"] = basis;
    prompt_lengths_ = basis;
  }

  Phase phase_of(const workload::Casting& casting) const {
    return {.pacing = plan_.pacing,
            .seed = derive_seed({casting.seed, for_arrivals}),
            .scope = fresh_seed(),
            .fallback_output_tokens =
                plan_.max_total_tokens ? std::optional(fallback_output_tokens) : std::nullopt,
            .open = [this, casting](std::uint64_t play) { return workload_->open(play, casting); },
            .scheduled_at = [this](std::uint64_t play) { return *workload_->scheduled_at(play); }};
  }

  void warm_up(PhaseRunner& runner) {
    std::uint64_t sent = 0, failed = 0;
    std::string example;
    const auto on_requests = [&](std::span<const records::Request> requests) {
      sink_.add_requests(requests);
      sent += requests.size();
      for (const auto& request : requests) {
        if (request.outcome == records::Outcome::failed && failed++ == 0) example = request.error;
      }
    };
    const auto play = [&](Phase phase) {
      phase.warm_up = true;
      phase.pacing.ramp_s = 0;
      if (halt_reason_) return;
      const PhaseResult result = runner.run(phase, {.on_requests = on_requests, .on_progress = on_progress_});
      halt_reason_ = result.halt_reason;
      warm_up_seen_ += result.seen;
    };
    if (plan_.warm_up.any() && plan_.warm_up.requests != 0U && plan_.warm_up.duration_s != 0.0) {
      Phase phase = phase_of({filler_, seed_for(for_warm_up), lanes(), true});
      phase.extent = plan_.warm_up;
      phase.grace_s = plan_.warm_up_grace_s;
      if (phase.pacing.fixed_schedule) phase.pacing = {.concurrency = lanes()};
      play(phase);
    }
    if (agentic()) {
      const workload::Casting casting{filler_, seed_for(for_measuring), lanes()};
      Phase phase = phase_of(casting);
      phase.roots_must_succeed = true;
      phase.pacing = {.concurrency = lanes(), .max_in_flight = plan_.pacing.max_in_flight};
      phase.extent.conversations =
          std::min<std::uint64_t>(lanes(), plan_.extent.conversations.value_or(lanes()));
      phase.planned_requests = 0;
      for (std::uint32_t lane = 0; lane < *phase.extent.conversations; ++lane)
        *phase.planned_requests += workload_->lead_in_turns(lane, casting);
      phase.open = [&](std::uint64_t lane) {
        return workload_->lead_in(static_cast<std::uint32_t>(lane), casting);
      };
      play(phase);
    }
    if (failed > 0 && !halt_reason_) {
      warnings_.push_back(
          fmt::format("warm_up_failures: {} of {} warm-up requests failed: {}", failed, sent, example));
    }
  }

  telemetry::Benchmark measure(PhaseRunner& runner) {
    Tally tally(plan_, agentic());
    Judge judge({plan_.max_failure_share, agentic(), endpoint_->fixes_length(), template_tokens_,
                 point_.pressure.loop == "closed" ? plan_.pacing.concurrency : std::nullopt,
                 plan_.pacing.ramp_s});
    std::optional<Scraper> scraper;
    PhaseResult result{halt_reason_};
    if (!halt_reason_) {
      Phase phase = phase_of({filler_, seed_for(for_measuring), lanes()});
      phase.extent = plan_.extent;
      phase.grace_s = plan_.grace_s;
      const auto on_requests = [&](std::span<const records::Request> requests) {
        for (const auto& request : requests) {
          tally.add(request);
          judge.add(request);
        }
        sink_.add_requests(requests);
      };
      result = runner.run(phase, {[&] { scraper.emplace(plan_, origin_); }, on_requests, on_progress_});
      point_.plan["io"] = result.io;
    }
    Scraped scraped = scraper ? scraper->finish() : Scraped{};
    if (!scraped.series.empty()) sink_.add_series(scraped.series);
    warnings_.insert(warnings_.end(), scraped.warnings.begin(), scraped.warnings.end());

    const telemetry::Benchmark measured = tally.benchmark(point_.started_at);
    records::Summary& summary = point_.summary = tally.finish(result.seen.whole_replies == 0);
    summary.server_metrics = std::move(scraped.figures);
    summary.client.connections = warm_up_seen_.connections + result.seen.connections;
    summary.prompt_lengths = prompt_lengths_;
    point_.deployment.simulated =
        point_.deployment.simulated || warm_up_seen_.simulated || result.seen.simulated;
    if (result.halt_reason) summary.verdict.reasons.push_back(*result.halt_reason);
    judge.rule_on(summary);
    warn_of_run(result.seen);
    summary.verdict.warnings.insert(summary.verdict.warnings.end(), warnings_.begin(), warnings_.end());
    return measured;
  }

  void warn_of_run(const Observations& seen) {
    if (budget_.ran_out()) {
      warnings_.push_back(
          fmt::format("token_cap: the run ended early, at its cap of {} tokens", *plan_.max_total_tokens));
    }
    if (point_.summary.requests.completed == 0) return;
    if (!calibration_problem_.empty()) {
      warnings_.push_back("uncalibrated: prompt lengths were not calibrated, as " + calibration_problem_);
    }
    if (endpoint_->streams() && seen.whole_replies > 0) {
      warnings_.push_back(fmt::format("not_streamed: {} replies came whole, so there is no TTFT or TPOT{}",
                                      seen.whole_replies,
                                      plan_.goodput.needs_stream() ? ", and no goodput" : ""));
    }
    const auto [fewer, more] = std::minmax(seen.usage_tokens, seen.recounted_tokens);
    if (100 * (more - fewer) > seen.usage_tokens) {
      warnings_.push_back(fmt::format(
          "output_length: the server counted {} output tokens, but the figures use the {} that the tokenizer "
          "finds in the text",
          seen.usage_tokens, seen.recounted_tokens));
    }
    if (seen.resent > 0) {
      warnings_.push_back(
          fmt::format("resent: {} requests went again on a new connection, as the server closed a reused "
                      "one without a reply",
                      seen.resent));
    }
    if (workload_->uses_filler() && plan_.workload.endpoint == workload::Endpoint::completions &&
        speculates(point_)) {
      warnings_.emplace_back(
          "speculative_decoding: on random text with no chat template, more drafts are accepted than in "
          "real use; use the chat endpoint, or your own prompts");
    }
  }

  Plan plan_;
  records::Sink& sink_;
  const StopFlag& stop_;
  const std::function<void(const Progress&)>& on_progress_;
  TokenBudget budget_;
  std::unique_ptr<workload::Tokenizer> tokenizer_;
  std::unique_ptr<workload::Workload> workload_;
  workload::Filler filler_;
  std::optional<Endpoint> endpoint_;
  records::Point point_;
  Instant origin_;
  Observations warm_up_seen_;
  double template_tokens_ = 0;
  std::string prompt_lengths_, calibration_problem_;
  std::vector<std::string> warnings_;
  std::optional<std::string> halt_reason_;
};

}  // namespace

records::Point run(const Plan& plan, const Subject& subject, records::Sink& sink, const StopFlag& stop,
                   const std::function<void(const Progress&)>& on_progress) {
  return PointRun(plan, sink, stop, on_progress).run(subject);
}

}  // namespace wattmark::load
