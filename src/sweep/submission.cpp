#include "sweep/submission.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/counted.hpp"
#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "launch/log.hpp"
#include "launch/node.hpp"
#include "launch/slurm.hpp"
#include "matrix/listing.hpp"
#include "matrix/shell.hpp"

namespace wattmark::sweep {
namespace {

struct NodeCommand {
  std::string phase;
  std::uint32_t rank = 0;
  std::string role;  // Or "container".
  std::vector<std::string> argv;
  std::optional<std::string> script;
};
struct Submission {
  std::vector<std::string> sbatch;
  std::string script;
  std::vector<NodeCommand> commands;
};
BOOST_DESCRIBE_STRUCT(NodeCommand, (), (phase, rank, role, argv, script))
BOOST_DESCRIBE_STRUCT(Submission, (), (sbatch, script, commands))

void add_phase_commands(const matrix::Case& resolved, const matrix::Phase& phase, const matrix::Host& host,
                        launch::NodeFacts node, std::vector<NodeCommand>& commands) {
  const matrix::Cluster& cluster = resolved.cluster;
  const auto secrets = launch::with_passed_secrets(resolved, host);
  std::vector<matrix::Invocation> shown = matrix::shown_on_cluster(resolved, phase.roles);
  std::set<std::uint32_t> ranks_with_container;
  node.phase = phase.kind;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    const matrix::Role& role = phase.roles[i];
    const bool contained = launch::is_contained(cluster, role, host);
    node.rank = role.node;
    if (contained) {
      for (const auto& [name, value] : launch::passed_variables(cluster, host, node.offline))
        shown[i].env.emplace(
            name, matrix::is_secret_name(name) ? std::string(matrix::hidden_mark) : secrets->hide(value));
      if (cluster.container == matrix::ContainerRuntime::docker &&
          ranks_with_container.insert(role.node).second)
        commands.push_back({name_of(phase.kind), role.node, "container", launch::docker_run(cluster, node)});
    }
    const std::string script =
        launch::role_script(shown[i], matrix::reference(matrix::placeholder::cache_folder));
    commands.push_back({name_of(phase.kind), role.node, role.id,
                        launch::script_runner(cluster, contained, node, script).argv, script});
  }
}

Submission submission_for(const PlannedCase& planned, const matrix::Host& host, bool offline) {
  const matrix::Case& resolved = *planned.resolved;
  const std::string folder =
      fmt::format("{}/{}-RUN-TIME", jobs_root(resolved), launch::folder_stem(resolved.name));
  Submission submission{
      launch::sbatch_command(resolved.cluster, choose_nodes(resolved.cluster, {}).value(), folder),
      script_for(planned, host)};
  for (const matrix::Phase* phase : planned.phases_left()) {
    add_phase_commands(resolved, *phase, host, {.name = "NODE", .job_folder = folder, .offline = offline},
                       submission.commands);
  }
  return submission;
}

std::string submission_text(const matrix::Case& resolved, const Submission& submission) {
  std::string text =
      fmt::format("## {}\n{}\n\n# {}\n{}\n", printable(resolved.name),
                  matrix::shell_command(submission.sbatch), launch::job_script_name, submission.script);
  for (const NodeCommand& command : submission.commands) {
    text += fmt::format("# {}, rank {}: {}\n{}\n", command.phase, command.rank, command.role,
                        matrix::shell_command(command.argv));
    if (command.script) text += fmt::format("# where {} is:\n{}", launch::script_variable, *command.script);
    text += '\n';
  }
  return text;
}

}  // namespace

std::uint32_t node_budget(std::span<const matrix::Case> cases, std::optional<std::uint32_t> given) {
  std::uint32_t largest = 1;
  for (const matrix::Case& resolved : cases) {
    const matrix::Cluster& cluster = resolved.cluster;
    largest = std::max(largest, cluster.node_count);
    if (given && cluster.node_count > *given) {
      throw matrix::case_error(
          resolved, fmt::format("needs {} nodes, and --max-nodes is {}", cluster.node_count, *given),
          "raise it, or leave the case out with --suite or --case");
    }
    if (!choose_nodes(cluster, {}))
      throw matrix::case_error(resolved, "names a node twice in 'nodes'", "list each once");
    if (jobs_root(resolved).find('\\') != std::string::npos) {
      throw matrix::case_error(resolved, "has a backslash in the path of its logs, which Slurm would drop",
                               "set 'runner.log_root' to another folder");
    }
    if (cluster.container != matrix::ContainerRuntime::none &&
        jobs_root(resolved).find_first_of(":,") != std::string::npos) {
      throw matrix::case_error(resolved,
                               "has ':' or ',' in the path of its logs, which a container cannot mount",
                               "set 'runner.log_root' to another folder");
    }
  }
  return given.value_or(largest);
}

std::optional<std::vector<std::string>> choose_nodes(const matrix::Cluster& cluster,
                                                     const std::set<std::string>& busy) {
  // Slurm 22.05 does not choose among a longer list.
  std::vector<std::string> chosen;
  for (const std::string& node : cluster.nodes) {
    if (chosen.size() < cluster.node_count && !busy.contains(node) && std::ranges::count(chosen, node) == 0)
      chosen.push_back(node);
  }
  if (!cluster.nodes.empty() && chosen.size() < cluster.node_count) return std::nullopt;
  return chosen;
}

std::string jobs_root(const matrix::Case& resolved) {
  return (std::filesystem::absolute(resolved.log_root) / "").lexically_normal().parent_path();
}

std::string script_for(const PlannedCase& planned, const matrix::Host& host) {
  std::vector<matrix::PhaseKind> phases;
  for (const matrix::Phase* phase : planned.phases_left()) phases.push_back(phase->kind);
  return launch::job_script(*planned.resolved, phases, host.wattmark_program,
                            std::filesystem::current_path());
}

std::string slurm_dry_run(const Agenda& agenda, const matrix::Host& host, bool offline, bool as_json) {
  const std::vector<matrix::Case> left = cases_left(agenda);
  json::array documents;
  std::string text;
  std::size_t jobs = 0;
  for (const PlannedCase& planned : agenda) {
    if (planned.phases_left().empty()) continue;
    const Submission submission = submission_for(planned, host, offline);
    if (as_json) {
      json::object document = matrix::to_json(left[jobs]);
      document["slurm"] = fields_to_json(submission);
      documents.push_back(std::move(document));
    } else {
      text += submission_text(*planned.resolved, submission);
    }
    ++jobs;
  }
  if (as_json) return pretty_json(json::object{{"cases", std::move(documents)}});
  return text + fmt::format("# {}. RUN-TIME is filled in at submission, and each ${{NAME}} on the node.\n",
                            count_and_noun(jobs, "job"));
}

}  // namespace wattmark::sweep
