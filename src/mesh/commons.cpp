#include "mesh/commons.hpp"

#include <algorithm>

namespace wattmark::mesh {
namespace {

Metrics& add_metric_sets(std::deque<Metrics>& sets, const Config& config) {
  while (sets.size() <= config.threads) sets.emplace_back(config.duration_buckets_s);
  return sets.back();
}

void add_worker_gauges(Metrics& page, const Worker& worker) {
  WorkerState& state = *worker.state;
  const std::string name = labels({{"worker", worker.name}});
  const std::string_view model =
      worker.facts.models.empty() ? "unknown" : worker.facts.models.front().c_str();
  const Label type("worker_type", name_of(worker.spec.role));
  page.counter("worker_pool_size", labels({type, {"connection_mode", "http"}, {"model", model}})).add();
  page.counter("worker_health", name).add(state.healthy ? 1 : 0);
  page.counter("worker_requests_active", name).add(state.load);
  page.counter("worker_cb_state", name).add(static_cast<int>(state.breaker.state(steady_clock().now())));
  const Breaker::Transitions transitions = state.breaker.transitions();
  for (std::size_t from = 0; from < transitions.size(); ++from) {
    for (std::size_t to = 0; to < transitions.size(); ++to) {
      const bool is_opening =
          from == index_of(Breaker::State::closed) && to == index_of(Breaker::State::open);
      if (transitions[from][to] == 0 && !is_opening) continue;
      const std::string change = labels(
          {{"worker", worker.name}, {"from", Breaker::state_names[from]}, {"to", Breaker::state_names[to]}});
      page.counter("worker_cb_transitions_total", change)
          .add(static_cast<std::int64_t>(transitions[from][to]));
    }
  }
}

}  // namespace

Commons::Commons(Config settings)
    : config(std::move(settings)),
      admission(config.admission, steady_clock().now()),
      fleet(config, add_metric_sets(metrics, config)) {
  for (const Role role : {Role::regular, Role::prefill, Role::decode}) {
    policies.emplace_back(config.policy_for(role), config.policy_rules, fresh_seed());
  }
}

bool Commons::can_serve(const Roster& roster) const {
  const auto has_healthy = [&roster](Role role) {
    return std::ranges::any_of(
        roster, [role](const auto& worker) { return worker->spec.role == role && worker->state->healthy; });
  };
  return config.disaggregated ? has_healthy(Role::prefill) && has_healthy(Role::decode)
                              : has_healthy(Role::regular);
}

std::string Commons::metrics_page() const {
  Metrics page(config.duration_buckets_s);
  for (const Metrics& set : metrics) page.add(set);
  const auto roster = fleet.roster();
  for (const auto& worker : *roster) add_worker_gauges(page, *worker);
  return page.prometheus_text();
}

}  // namespace wattmark::mesh
