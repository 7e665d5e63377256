#include "mesh/placer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace wattmark::mesh {

const Roster& Placer::roster() {
  if (const std::uint64_t latest = commons_.fleet.version(); latest != version_) {
    version_ = latest;
    roster_ = commons_.fleet.roster();
  }
  return *roster_;
}

Cue Placer::cue_for(const Order& order) {
  // The router has no tokenizer; a token is about four characters.
  const std::size_t prefix_characters = 4 * commons_.config.policy_rules.prefix_tokens;
  constexpr std::size_t longest_text = std::size_t{8} << 20;
  const bool caches = commons_.config.uses(PolicyKind::cache_aware);
  const bool hashes = commons_.config.uses(PolicyKind::prefix_hash);
  text_.clear();
  if (caches || hashes) order.append_text(text_, caches ? longest_text : prefix_characters);
  Cue cue;
  if (hashes)
    cue.prefix_hash = std::hash<std::string_view>()(std::string_view(text_).substr(0, prefix_characters));
  if (caches) {
    make_digest(text_, digest_);
    cue.digest = digest_;
  }
  return cue;
}

void Placer::gather(List& list, Role role, const Order& order, const Failed& failed, Instant now) {
  list.clear();
  for (const auto& worker : *roster_) {
    if (worker->spec.role == role && worker->state->healthy && worker->serves(order.model()) &&
        worker->state->breaker.state(now) != Breaker::State::open) {
      list.push_back(worker.get());
    }
  }
  // Latest first, so that if all have failed, the one that did so longest ago is left.
  for (auto state = failed.rbegin(); state != failed.rend() && list.size() > 1; ++state) {
    const auto found =
        std::ranges::find(list, *state, [](const Worker* worker) { return worker->state.get(); });
    if (found == list.end()) continue;
    // Ranks share a server, and mostly its fate.
    const auto shares_server = [route = (*found)->route.get()](const Worker* worker) {
      return worker->route.get() == route;
    };
    if (std::ranges::all_of(list, shares_server)) {
      list.erase(found);
    } else {
      std::erase_if(list, shares_server);
    }
  }
}

std::variant<Placement, Problem> Placer::place(const Order& order, std::optional<std::uint64_t> session,
                                               const Failed& failed, Instant now) {
  const bool paired = commons_.config.disaggregated;
  const Role answering = paired ? Role::decode : Role::regular;
  roster();
  gather(answerers_, answering, order, failed, now);
  if (paired) gather(prefills_, Role::prefill, order, failed, now);
  if (answerers_.empty() || (paired && prefills_.empty())) return explain_shortage(order.model());

  Cue cue = cue_for(order);
  // A session that uses two models needs a pin among the workers of each.
  const std::vector<std::string>& models = answerers_.front()->facts.models;
  cue.session = session && !models.empty() ? *session ^ std::hash<std::string>()(models.front()) : session;
  cue.now = now;
  Placement placement;
  if (paired) placement.prefill = commons_.policy(Role::prefill).choose(prefills_, cue);
  placement.answerer = commons_.policy(answering).choose(answerers_, cue);
  if (paired && commons_.config.match_ranks) {
    const auto peer = std::ranges::find_if(prefills_, [&](const Worker* worker) {
      return worker->route == placement.prefill.worker().route &&
             worker->rank == placement.answerer.worker().rank;
    });
    if (peer != prefills_.end()) placement.prefill = Lease(**peer);
  }
  return placement;
}

Problem Placer::explain_shortage(std::string_view model) {
  if (roster_->empty()) return {503, "no_workers", "No worker has joined the router. See /workers."};
  std::set<Role> roles;
  std::set<std::string> models;
  for (const auto& worker : *roster_) {
    if (worker->serves(model)) roles.insert(worker->spec.role);
    models.insert(worker->facts.models.begin(), worker->facts.models.end());
  }
  if (roles.empty()) {
    return {503, "model_not_found",
            fmt::format("No worker serves the model '{}'. They serve: {}.", printable(model),
                        joined(std::vector(models.begin(), models.end()), ", "))};
  }
  if (commons_.config.disaggregated && !roles.contains(Role::prefill)) {
    return {503, "no_prefill_workers", "No prefill worker for this model has joined. See /workers."};
  }
  if (commons_.config.disaggregated && !roles.contains(Role::decode)) {
    return {503, "no_decode_workers", "No decode worker for this model has joined. See /workers."};
  }
  return {503, "no_available_workers",
          "The workers are unhealthy, or their circuit breakers open. See /workers."};
}

}  // namespace wattmark::mesh
