#include "sweep/search/gauge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/intervals.hpp"
#include "base/text.hpp"
#include "load/causes.hpp"
#include "load/tally.hpp"
#include "report/measures.hpp"
#include "sweep/search/length.hpp"
#include "telemetry/collectors/point_power.hpp"

namespace wattmark::sweep::search {
namespace {

// The server turned it away or kept it waiting, as a sound one does under too much load.
bool was_shed(const records::Request& request) {
  return request.cause == load::cause::throttled || request.cause == load::cause::timeout ||
         request.http_status == 503 || request.http_status == 504 || request.http_status == 529;
}

// Whether failures are what broke it. Slow replies break a share of good requests too.
bool is_broken_by_errors(const report::Slo& limit, double failed_share) {
  if (limit.figure == report::goodput_share) return !limit.allows(1 - failed_share);
  return limit.figure == report::error_share || limit.figure == "requests.failed";
}

// More load helps these, at least at first.
bool wants_load(const report::Slo& limit) {
  if (limit.figure.find("joules_per_") != std::string::npos) return limit.at_most;
  return !limit.at_most && !limit.figure.starts_with("interactivity") &&
         (limit.figure.find("_per_s") != std::string::npos || limit.figure == "concurrency");
}

double margin_of(const report::Slo& limit, double value) {
  if (const auto allowed = allowed_share(limit)) {
    const double offset = std::max(*allowed / 2, 1e-4);  // Keeps a share of 0 at a finite distance.
    return std::log(((limit.at_most ? value : 1 - value) + offset) / (*allowed + offset));
  }
  constexpr double offset = 1e-9;
  const double ratio = std::log((std::max(value, 0.0) + offset) / (std::max(limit.limit, 0.0) + offset));
  return limit.at_most ? ratio : -ratio;
}

// Sets the margin from the value, and its error from the end of the interval that faces the limit.
void weigh(const report::Slo& limit, double value, std::optional<Interval> interval, Reading& reading) {
  reading.margin = margin_of(limit, value);
  // Only counts land right on a limit, and no interval could clear "none may fail" or "all must be good".
  if (value == limit.limit && (value == 0 || allowed_share(limit).value_or(0) == 0)) {
    reading.margin = limit.inclusive ? -1 : 1;
    return;
  }
  if (limit.allows(value) != (reading.margin <= 0)) reading.margin = limit.allows(value) ? 0 : 1e-9;
  if (interval && allowed_share(limit) != 0.0) {
    const double facing = value < limit.limit ? interval->high : interval->low;
    reading.error = std::abs(margin_of(limit, facing) - reading.margin) / 2;
  }
  const double excess = std::max(1.0, std::abs(reading.margin));
  reading.margin /= excess;
  reading.error /= excess;
}

std::optional<double> statistic_of(const report::Slo& limit, std::vector<double> values) {
  if (values.empty()) return std::nullopt;
  if (const auto percent = percent_of(limit)) {
    std::ranges::sort(values);
    return percentile(values, *percent);
  }
  if (!limit.figure.ends_with(".mean")) return std::nullopt;
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::optional<Interval> interval_of(const report::Slo& limit, std::span<const double> values) {
  if (const auto percent = percent_of(limit)) return percentile_in_run(values, *percent);
  if (limit.figure.ends_with(".mean")) {
    const auto mean = mean_in_run(values);
    return mean ? std::optional(mean->interval()) : std::nullopt;
  }
  if (!limit.figure.ends_with("_share")) return std::nullopt;
  const auto bad = share_above_in_run(values, 0.5);
  if (!bad || limit.figure == report::error_share) return bad;
  return Interval{1 - bad->high, 1 - bad->low};
}

std::optional<std::string> entry_with(const std::vector<std::string>& entries, std::string_view code) {
  for (const std::string& entry : entries) {
    if (entry.starts_with(code) && entry[code.size()] == ':') return entry.substr(code.size() + 2);
  }
  return std::nullopt;
}

}  // namespace

Gauge::Gauge(const Goal& goal, const Step& step) : goal_(goal), step_(step) {
  static const std::map<std::string, decltype(Track::latency), std::less<>> latencies{
      {"ttft_ms", records::ttft_ms},
      {"tpot_ms", records::tpot_ms},
      {"e2e_ms", records::e2e_ms},
      {"second_token_ms", records::second_token_ms},
      {"first_answer_ms", records::first_answer_ms},
      {"ttft_from_due_ms", records::ttft_from_due_ms},
      {"e2e_from_due_ms", records::e2e_from_due_ms}};
  for (const report::Slo& limit : goal.limits) {
    Track& track = tracks_.emplace_back();
    const std::string name = limit.figure.substr(0, limit.figure.find('.'));
    if (const auto found = latencies.find(name); found != latencies.end())
      track = {Track::Kind::latency, found->second};
    if (name == "itl_ms") track.kind = Track::Kind::gaps;
    if (name == report::error_share) track.kind = Track::Kind::failed;
    if (name == report::goodput_share) track.kind = Track::Kind::not_good;
  }
}

void Gauge::add(const records::Request& request) {
  first_sent_ = std::min(first_sent_, request.sent);
  last_ended_ = std::max(last_ended_, request.ended);
  const bool failed = request.outcome == records::Outcome::failed, shed = failed && was_shed(request);
  if (request.outcome == records::Outcome::completed) {
    tokens_ += request.input_tokens.value_or(request.asked_input_tokens.value_or(0));
    tokens_ += request.output_tokens.value_or(0);
  } else if (!(request.http_status >= 400 && request.http_status < 500)) {
    tokens_ +=
        std::uint64_t{request.asked_input_tokens.value_or(0)} + request.asked_output_tokens.value_or(0);
  }
  if (request.warm_up) return;
  completed_ += request.outcome == records::Outcome::completed ? 1 : 0;
  failed_ += failed ? 1 : 0;
  shed_ += shed ? 1 : 0;
  if (request.conversation >= conversations_.size()) conversations_.resize(request.conversation + 1);
  Span& span = conversations_[request.conversation];
  span = {std::min(span.due, request.due), std::max(span.ended, request.ended)};
  if (request.outcome == records::Outcome::unfinished) return;
  for (Track& track : tracks_) add_to(track, request, goal_.goodput);
}

void Gauge::add_to(Track& track, const records::Request& request, const load::GoodputLimits& goodput) {
  const auto keep = [&](double value) {
    track.samples.push_back({request.index, request.conversation, value});
  };
  const bool failed = request.outcome == records::Outcome::failed;
  if (track.kind == Track::Kind::failed) keep(failed ? 1 : 0);
  if (track.kind == Track::Kind::not_good) keep(failed || !load::is_good(request, goodput) ? 1 : 0);
  if (track.kind == Track::Kind::latency) {
    if (const auto value = track.latency(request)) keep(*value);
  }
  if (track.kind != Track::Kind::gaps || failed || request.index % track.stride != 0) return;
  for (std::size_t at = 1; at < request.chunks.size(); ++at)
    keep(to_ms(request.chunks[at] - request.chunks[at - 1]));
  constexpr std::size_t most_gaps = std::size_t{1} << 20;
  if (track.samples.size() <= most_gaps) return;
  track.stride *= 2;
  std::erase_if(track.samples, [&](const Sample& sample) { return sample.request % track.stride != 0; });
}

// A closed loop opens with every lane at once. That wave is half of a scout and a tenth of a trial.
std::vector<double> Gauge::as_in_a_trial(const Track& track) const {
  std::vector<double> values;
  for (const Sample& sample : track.samples) {
    const bool opening = static_cast<double>(sample.conversation) < step_.load;
    values.insert(values.end(), opening ? 1 : rounds_of_a_trial - 1, sample.value);
  }
  return values;
}

Reading Gauge::read(const report::Slo& limit, Track& track, const json::value& figures) const {
  std::ranges::stable_sort(track.samples, {}, &Sample::request);
  std::vector<double> values(track.samples.size());
  std::ranges::transform(track.samples, values.begin(), &Sample::value);
  Reading reading{.value = limit.figure_in(figures)};
  if (!reading.value) return reading;

  std::optional<Interval> interval = interval_of(limit, values);
  if (interval) {
    if (std::isfinite(interval->low)) reading.low = std::max(0.0, interval->low);
    if (std::isfinite(interval->high)) reading.high = interval->high;
    // Too few values leave a tail open. Repeats then close it, and until they do the extreme stands in.
    const auto [least, most] = std::ranges::minmax(values);
    interval = {reading.low > 0.0 ? *reading.low : least, reading.high.value_or(most)};
  }
  double value = *reading.value;
  if (step_.role == Role::scout && !goal_.is_open() && track.kind == Track::Kind::latency && value > 0) {
    const double scale = statistic_of(limit, as_in_a_trial(track)).value_or(value) / value;
    value *= scale;
    if (interval) interval = {interval->low * scale, interval->high * scale};
  }
  weigh(limit, value, interval, reading);

  // Goodput also falls when requests turn slow, and that is too much load.
  const bool enough_requests = limit.figure == "goodput_requests_per_s" &&
                               limit.allows(number_member(figures, "requests_per_s").value_or(0));
  reading.too_light = wants_load(limit) && reading.margin > 0 && !enough_requests;
  return reading;
}

// Past its capacity an open loop falls behind without end, however well the latencies of a short run look.
void Gauge::read_queue(Probe& probe) {
  std::erase_if(conversations_, [](const Span& span) { return span.ended < span.due; });
  std::vector<Duration> dues, ends;
  for (const Span& span : conversations_) {
    dues.push_back(span.due);
    ends.push_back(span.ended);
    probe.latency_s += to_seconds(span.ended - span.due) / static_cast<double>(conversations_.size());
  }
  if (!goal_.is_open() || dues.size() < 3) return;
  std::ranges::sort(dues);
  std::ranges::sort(ends);
  if (dues.back() == dues.front()) return;
  const std::size_t count = dues.size(), third = count / 3, settled = count - 2 * third;
  probe.offered = static_cast<double>(count - 1) / to_seconds(dues.back() - dues.front());

  // The first third fills the server. The other two are compared.
  double middle = 0, last = 0;
  std::size_t ended = 0, ended_before = 0;
  for (std::size_t arrival = 0; arrival < count; ++arrival) {
    while (ended < count && ends[ended] <= dues[arrival]) ++ended;
    const double open = static_cast<double>(arrival) - static_cast<double>(ended);
    probe.overlapped = probe.overlapped || open > 0;
    if (arrival == settled) ended_before = ended;
    if (arrival >= settled) (arrival < settled + third ? middle : last) += open / static_cast<double>(third);
  }
  // A steady number of open conversations varies by about its square root.
  const double by_chance = (goal_.even_arrivals ? 1 : 4) * std::sqrt(std::max(middle, 0.0)) + 2;
  if (last - middle <= std::max(by_chance, 0.01 * static_cast<double>(third))) return;
  probe.capacity = static_cast<double>(std::max<std::size_t>(ended - ended_before, 1)) /
                   to_seconds(dues.back() - dues[settled]);
}

void Gauge::find_obstacle(const records::Summary& summary, Probe& probe) const {
  const records::Verdict& verdict = summary.verdict;
  const auto found = [&](Obstacle obstacle, const std::optional<std::string>& problem) {
    if (!problem) return false;
    probe.obstacle = obstacle;
    probe.problem = *problem;
    return true;
  };
  const auto reason = [&](std::string_view code) { return entry_with(verdict.reasons, code); };
  if (found(Obstacle::interrupted, reason("interrupted")) && !reason("server_ended")) return;
  for (const char* code : {"server_ended", "gave_up", "warm_up_failed"}) {
    if (found(Obstacle::server_lost, reason(code))) return;
  }
  if (found(Obstacle::token_cap, entry_with(verdict.warnings, "token_cap"))) return;
  if (found(Obstacle::client_bound, reason("client_bound"))) return;

  bool broken = false, broken_by_errors = false;
  const double failed_share =
      report::failed_share(static_cast<double>(completed_), static_cast<double>(failed_)).value_or(0);
  std::optional<std::string> absent;
  for (std::size_t at = 0; at < goal_.limits.size(); ++at) {
    const Reading& reading = probe.readings[at];
    if (!reading.value) absent = "the run gave no " + goal_.limits[at].figure;
    if (reading.margin <= 0 || reading.too_light) continue;
    broken = true;
    broken_by_errors = broken_by_errors || is_broken_by_errors(goal_.limits[at], failed_share);
  }
  // Shedding load can be what breaks a limit. Any other failure is a fault, and shows no capacity.
  const std::uint64_t faults = failed_ - shed_;
  const bool faulty =
      static_cast<double>(faults) > goal_.max_failure_share * static_cast<double>(completed_ + failed_) ||
      (broken_by_errors && faults > shed_);
  probe.problem = reason("failures").value_or(entry_with(verdict.warnings, "failures").value_or(""));
  if (faulty || (!broken && reason("failures"))) probe.obstacle = Obstacle::failures;
  if (broken || !probe.is_clean()) return;

  if (const std::string why = collectors::why_no_power(summary); absent && !why.empty())
    *absent += ": " + why;
  if (!verdict.reasons.empty() && (!absent || completed_ == 0)) {
    found(Obstacle::invalid, joined(verdict.reasons, "; "));
  } else {
    found(Obstacle::figure_absent, absent);
  }
}

Probe Gauge::finish(const records::Summary& summary, const json::value& figures) {
  Probe probe{step_};
  probe.completed = completed_;
  probe.failed = failed_;
  probe.tokens = tokens_;
  probe.server_s = last_ended_ > first_sent_ ? to_seconds(last_ended_ - first_sent_) : 0;
  probe.output_tokens_per_s = summary.output_tokens_per_s;
  probe.interactivity_tokens_per_s = summary.interactivity_tokens_per_s;
  for (std::size_t at = 0; at < tracks_.size(); ++at)
    probe.readings.push_back(read(goal_.limits[at], tracks_[at], figures));
  read_queue(probe);
  find_obstacle(summary, probe);
  return probe;
}

}  // namespace wattmark::sweep::search
