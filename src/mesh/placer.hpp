#pragma once

#include <variant>

#include "mesh/commons.hpp"
#include "mesh/order.hpp"
#include "mesh/replies.hpp"

namespace wattmark::mesh {

struct Placement {
  Lease prefill;  // Only when disaggregated.
  Lease answerer;
};

// Finds the workers for one loop's requests.
class Placer {
 public:
  // The workers that have failed a request so far, in order. They are only compared, never followed.
  using Failed = std::vector<const WorkerState*>;

  explicit Placer(Commons& commons) : commons_(commons) {}

  // Valid until the next call.
  const Roster& roster();
  std::variant<Placement, Problem> place(const Order& order, std::optional<std::uint64_t> session,
                                         const Failed& failed, Instant now);

 private:
  using List = std::vector<const Worker*>;

  Cue cue_for(const Order& order);
  void gather(List& list, Role role, const Order& order, const Failed& failed, Instant now);
  Problem explain_shortage(std::string_view model);

  Commons& commons_;
  std::shared_ptr<const Roster> roster_;
  std::uint64_t version_ = 0;
  List prefills_, answerers_;
  std::string text_, digest_;
};

}  // namespace wattmark::mesh
