#include "sweep/order.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/json_fields.hpp"
#include "launch/node_commands.hpp"
#include "launch/shared_file.hpp"
#include "sweep/invocation.hpp"

namespace wattmark::matrix {
BOOST_DESCRIBE_STRUCT(Selection, (), (suites, cases))
BOOST_DESCRIBE_STRUCT(Overrides, (), (assignments, command, trace, duration_s, simulate))
}  // namespace wattmark::matrix

namespace wattmark::sweep {

BOOST_DESCRIBE_STRUCT(MatrixSource, (), (path, text, selection, overrides, offline, on_slurm))
BOOST_DESCRIBE_STRUCT(Order, (),
                      (source, case_index, model, suite, case_name, point_keys, store, node_count, nodes, run,
                       tags, score_keys, resume, probes))

std::vector<matrix::Case> MatrixSource::resolve(const matrix::Host& host) const {
  std::vector<matrix::Case> cases = matrix::resolve_text(text, path, selection, host, overrides);
  const json::object invocation = invocation_of(*this);
  for (matrix::Case& resolved : cases) resolved.invocation = invocation;
  if (!on_slurm) return cases;
  // The image is the engine's version, so it keys curves and --resume. A local run uses none.
  for (matrix::Case& resolved : cases) {
    const auto is_contained = [&](const matrix::Role& role) {
      return launch::is_contained(resolved.cluster, role, host);
    };
    if (std::ranges::any_of(resolved.roles(), is_contained)) {
      resolved.deployment.image = resolved.secrets->hide(resolved.cluster.image);
      resolved.deployment.settings["image"] = resolved.deployment.image;
    }
  }
  return cases;
}

bool Order::is_for(const matrix::Case& resolved) const {
  return model == resolved.model && suite == resolved.suite && case_name == resolved.name;
}

std::string order_path(const std::string& job_folder) {
  return job_folder + "/order.json";
}

void place_order(const Order& order, const std::string& job_folder) {
  launch::publish(order_path(job_folder), fields_to_json(order));
}

std::optional<Order> read_order(const std::string& job_folder) {
  const auto document = launch::published(order_path(job_folder));
  if (!document) return std::nullopt;
  try {
    Order order;
    fields_from_json(*document, order);
    return order;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void withdraw_order(const std::string& job_folder) {
  ::unlink(order_path(job_folder).c_str());
}

std::string records_folder_of(const std::string& job_folder, const std::string& job_id) {
  return fmt::format("{}/slurm_job-{}", job_folder, job_id);
}

std::string phase_outcome_path(const std::string& records_folder, matrix::PhaseKind phase) {
  return fmt::format("{}/{}.json", records_folder, name_of(phase));
}

}  // namespace wattmark::sweep
