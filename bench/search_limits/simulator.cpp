// Runs wattmark's search, or single runs for its rivals, on simulated engines. Each line in gets a line of
// JSON.
//   list                                 the scenarios
//   limit SCENARIO VARIANT               builds the engine of that seed; the next two commands use it
//   search SEED [trace]                  the whole search
//   run SEED LOAD TIMES                  the figure of TIMES trials, and their seconds
#include <fmt/core.h>

#include <iostream>
#include <map>
#include <sstream>

#include "base/statistics.hpp"
#include "scenarios.hpp"
#include "sweep/search/gauge.hpp"
#include "sweep/search/length.hpp"
#include "sweep/search/search.hpp"

namespace wattmark::simulation {
namespace {

namespace search = sweep::search;

// From one run to the next, in the engine's speed and in its power.
constexpr double run_noise = 0.02;

double seconds_of(const std::vector<Served>& run) {
  return std::ranges::max(run, {}, &Served::ended).ended;
}

class Subject {
 public:
  Subject(const Scenario& scenario, std::uint64_t variant) : scenario_(scenario) {
    Random random(variant);
    limit_ = scenario.usual_limit * std::pow(2, random.unit() - 0.5);
    if (!scenario.open) limit_ = std::round(limit_);
    engine_ = scenario.engine(limit_);
    goal_.over = scenario.open ? matrix::SearchAxis::request_rate : matrix::SearchAxis::concurrency;
    goal_.limits = {{.figure = scenario.figure, .limit = scenario.threshold.value_or(0)}};
    if (scenario.open) {
      const auto run = play(0.9 * limit_, 5000, 1, random);
      for (const Served& one : run) latency_s_ += (one.ended - one.sent) / 5000;
    }
    if (scenario.threshold) return;
    goal_.limits.front().limit = scenario.open
                                     ? figure_of(play(limit_, 1'000'000, 1, random), 1)
                                     : (true_figure(limit_, random) + true_figure(limit_ + 1, random)) / 2;
  }

  json::object describe() const { return {{"limit", limit_}, {"threshold", goal_.limits.front().limit}}; }

  json::object find_limit(std::uint64_t seed, bool trace) const {
    Random random(seed);
    std::vector<search::Probe> probes;
    const StopFlag never{false};
    const auto prober = [&](const search::Step& step, std::uint32_t) { return probe(step, random); };
    const search::Outcome outcome = search::run(goal_, probes, prober, never);
    double seconds = 0;
    for (const search::Probe& one : probes) seconds += one.server_s;
    json::object result{{"best", or_null(outcome.best)},
                        {"low", or_null(outcome.low)},
                        {"high", or_null(outcome.high)},
                        {"server_s", seconds},
                        {"probes", probes.size()}};
    if (trace) result["trace"] = search::to_json(probes);
    return result;
  }

  // As long as the search's own trial. An open loop gets the time of one at the limit: a lighter load runs no
  // longer to gather samples, and a heavier one no longer to drain.
  json::object measure(std::uint64_t seed, double load, std::size_t times) const {
    Random random(seed);
    double figure = 0, seconds = 0;
    const auto count = static_cast<double>(trial_size(scenario_.open ? limit_ : load));
    const double share = scenario_.open ? std::min(1.0, load / limit_) : 1;
    for (std::size_t time = 0; time < times; ++time) {
      const double noise = std::exp(random.normal(0, run_noise));
      const auto run = play(load, static_cast<std::size_t>(std::ceil(share * count)), noise, random);
      figure += figure_of(run, noise) / static_cast<double>(times);
      seconds += seconds_of(run);
    }
    return {{"figure", figure}, {"server_s", seconds}};
  }

 private:
  std::size_t trial_size(double load) const {
    return search::conversations_for(goal_, search::Role::trial, load, latency_s_);
  }

  std::vector<Served> play(double load, std::size_t count, double slowness, Random& random) const {
    Run run(engine_, slowness, random);
    return scenario_.open ? std::move(run).poisson(load, count)
                          : std::move(run).closed_loop(static_cast<std::size_t>(load), count);
  }

  double true_figure(double load, Random& random) const {
    const std::size_t count = trial_size(load), runs = 200'000 / count;
    double sum = 0;
    for (std::size_t run = 0; run < runs; ++run) sum += figure_of(play(load, count, 1, random), 1);
    return sum / static_cast<double>(runs);
  }

  double figure_of(const std::vector<Served>& run, double noise) const {
    const std::string& figure = scenario_.figure;
    const bool ttft = figure.starts_with("ttft"), tpot = figure.starts_with("tpot");
    std::vector<double> ms;
    ms.reserve(run.size());
    double sum = 0;
    for (const Served& one : run) {
      if (one.tokens == 0) continue;
      ms.push_back(1000 * (tpot ? (one.ended - one.first) / (one.tokens - 1)
                                : (ttft ? one.first : one.ended) - one.sent));
      sum += ms.back();
    }
    const auto completed = static_cast<double>(ms.size());
    if (figure == report::error_share) return 1 - completed / static_cast<double>(run.size());
    if (figure.starts_with("power"))
      return noise * (engine_.idle_w + engine_.w_per_request * sum / 1000 / seconds_of(run));
    const auto percent = search::percent_of(goal_.limits.front());
    if (!percent) return sum / completed;
    // Only the two values about the percentile's rank need be in their places.
    const auto rank = ms.begin() + static_cast<std::ptrdiff_t>((completed - 1) * *percent / 100);
    std::nth_element(ms.begin(), rank, ms.end());
    if (rank + 1 != ms.end()) std::iter_swap(rank + 1, std::min_element(rank + 1, ms.end()));
    return percentile(ms, *percent);
  }

  search::Probe probe(const search::Step& step, Random& random) const {
    const double noise = std::exp(random.normal(0, run_noise));
    const std::vector<Served> run = play(step.load, step.conversations, noise, random);
    search::Gauge gauge(goal_, step);
    records::Request request{.chunks = {{}, {}}};
    std::size_t failed = 0;
    for (const Served& one : run) {
      request.due = request.sent = from_seconds(one.sent);
      request.chunks.front() = from_seconds(one.first);
      request.chunks.back() = request.ended = from_seconds(one.ended);
      request.output_tokens = one.tokens;
      request.outcome = one.tokens > 0 ? records::Outcome::completed : records::Outcome::failed;
      request.http_status = one.tokens > 0 ? 200 : 503;
      failed += one.tokens > 0 ? 0 : 1;
      gauge.add(request);
      request.conversation = ++request.index;
    }
    json::object figures{{"requests", json::object{{"completed", run.size() - failed}, {"failed", failed}}}};
    if (const auto dot = scenario_.figure.find('.'); dot != std::string::npos)
      figures[scenario_.figure.substr(0, dot)].emplace_object()[scenario_.figure.substr(dot + 1)] =
          figure_of(run, noise);
    return gauge.finish({}, figures);
  }

  Scenario scenario_;
  Engine engine_;
  search::Goal goal_;
  double limit_ = 0, latency_s_ = 0;
};

json::value obey(const std::string& line) {
  static std::map<std::pair<std::uint64_t, std::uint64_t>, Subject> built;
  static std::optional<Subject> subject;
  std::istringstream words(line);
  std::string command, more;
  std::uint64_t first = 0, count = 0;
  double load = 0;
  words >> command >> first;
  if (command == "limit" && words >> count)
    return subject.emplace(built.try_emplace({first, count}, scenarios().at(first), count).first->second)
        .describe();
  if (command == "search") return subject.value().find_limit(first, static_cast<bool>(words >> more));
  if (command == "run" && words >> load >> count) return subject.value().measure(first, load, count);
  json::array list;
  for (const Scenario& one : scenarios()) {
    list.push_back(json::object{
        {"name", one.name}, {"open", one.open}, {"limit", one.usual_limit}, {"figure", one.figure}});
  }
  return list;
}

}  // namespace
}  // namespace wattmark::simulation

int main() {
  try {
    for (std::string line; std::getline(std::cin, line);)
      std::cout << wattmark::compact_json(wattmark::simulation::obey(line)) << '\n' << std::flush;
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
