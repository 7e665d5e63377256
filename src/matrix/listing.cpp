#include "matrix/listing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "base/counted.hpp"
#include "base/json_absent.hpp"
#include "base/json_fields.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "matrix/shell.hpp"
#include "net/url.hpp"

namespace wattmark::matrix {

BOOST_DESCRIBE_ENUM(GpuVendor, unknown, amd, nvidia)
BOOST_DESCRIBE_ENUM(ContainerRuntime, docker, apptainer, pyxis, none)
BOOST_DESCRIBE_STRUCT(Cluster, (),
                      (node_count, nodes, account, partition, time_limit, cpus_per_task, gpus_per_node,
                       gpu_vendor, listen_address, container, image, mounts, forward_prefixes))
BOOST_DESCRIBE_STRUCT(Accuracy, (),
                      (concurrency, limit, threshold, baseline, fewshot, chat, apply_chat_template,
                       fewshot_as_multiturn, batch_size, max_output_tokens, agent_workers, agent_step_limit,
                       score_workers, case_timeout_s, agent_timeout_s, score_timeout_s, instance_timeout_s,
                       data, catalog, catalog_model, python, min_free_gib))

namespace {

std::optional<std::uint32_t> isl_of(const Level& level) {
  return level.input ? std::optional(level.input->mean) : std::nullopt;
}

// The values that `of` takes over the levels, each once and in order.
template <class Getter>
json::array distinct(const std::vector<Level>& levels, Getter of) {
  json::array values;
  std::set<double> seen;
  for (const Level& level : levels) {
    const auto value = std::invoke(of, level);
    if (value && seen.insert(*value).second) values.push_back(*value);
  }
  return values;
}

// Of each role's placeholders, those that are known before a launch on a cluster.
std::vector<Variables> values_on_cluster(const Case& resolved, const std::vector<Role>& roles) {
  std::vector<Variables> values;
  for (const Role& role : roles) {
    Variables& own = values.emplace_back();
    own[placeholder::listen_address] = resolved.cluster.listen_address;
    for (const auto& [name, port] : role.ports) {
      if (port.number) own[name] = std::to_string(*port.number);
    }
  }
  return with_workers_values(roles, std::move(values));
}

// As one would type it, but for its ${NAME}s and globs, which read better bare. No shell ever gets it. It is
// written straight from the role, as a copy of each environment would be a tenth of a large listing's time.
std::string typed_command(const Role& role, const Variables& values) {
  std::string line, word;
  const auto add = [&](const std::string& text) {
    word = text;
    fill_text(word, values);
    const bool bare = !word.empty() && std::strcspn(word.c_str(), " \t\n\"'\\;&|<>()`") == word.size();
    (bare ? line.append(word) : line.append(shell_word(word))) += ' ';
  };
  for (const auto& [name, value] : role.invocation.env) {
    const auto hidden = role.redacted.env.find(name);
    line.append(name) += '=';
    add(hidden != role.redacted.env.end() ? hidden->second : value);
  }
  std::ranges::for_each(role.redacted.argv, add);
  if (!line.empty()) line.pop_back();
  return line;
}

std::string describe(const Level& level) {
  const auto amount = [](const load::Extent& extent) {
    std::vector<std::string> bounds;
    if (extent.requests) bounds.push_back(fmt::format("{} requests", *extent.requests));
    if (extent.duration_s) bounds.push_back(fmt::format("{} s", *extent.duration_s));
    return bounds.empty() ? "one pass" : joined(bounds, " or ");
  };
  return fmt::format("{}: {}{}", label_of(level), amount(level.extent),
                     level.warm_up.any() ? ", after " + amount(level.warm_up) + " of warm-up" : "");
}

std::string describe(const SearchAsk& ask, const Level& level) {
  std::vector<std::string> limits(ask.slo.size());
  std::ranges::transform(ask.slo, limits.begin(), &SearchAsk::Limit::text);
  std::string text = level.input ? label_of(level) + ": " : "";
  text += limits.empty()
              ? fmt::format("the frontier over {}", name_of(ask.over))
              : fmt::format("the highest {} that holds {}{}", name_of(ask.over), joined(limits, " and "),
                            ask.frontier ? ", and the frontier below it" : "");
  return ask.max ? fmt::format("{}, up to {}", text, *ask.max) : text;
}

json::value search_json(const std::optional<SearchAsk>& ask) {
  if (!ask) return nullptr;
  json::object document{{"over", name_of(ask->over)},
                        {"start", or_null(ask->start)},
                        {"max", or_null(ask->max)},
                        {"precision", ask->precision},
                        {"max_probes", ask->max_probes},
                        {"frontier", ask->frontier},
                        {"frontier_points", ask->frontier_points}};
  json::array& limits = document["slo"].emplace_array();
  for (const SearchAsk::Limit& limit : ask->slo) limits.emplace_back(limit.text);
  return document;
}

void append_case_text(const Case& resolved, std::string& text) {
  std::string whole;
  const auto add = [&](std::string_view title, const std::string& line) {
    constexpr std::size_t title_width = 12;
    whole.assign(title).append(title_width + 1 - std::min(title.size(), title_width), ' ').append(line);
    if (!resolved.secrets->empty()) whole = resolved.secrets->hide(whole);
    const bool plain = std::ranges::all_of(whole, [](char c) { return c >= ' ' && c <= '~'; });
    (plain ? text.append(whole) : text.append(printable(whole, mebibyte))) += '\n';
  };
  const std::uint32_t nodes = resolved.cluster.node_count;
  add(resolved.name + " ", fmt::format("(model {}, suite {}{})", resolved.model, resolved.suite,
                                       nodes > 1 ? fmt::format(", {} nodes", nodes) : ""));
  if (resolved.roles().empty()) add("  url", net::parse_url(resolved.plan.target.url).text());
  for (const Phase& phase : resolved.phases) {
    if (resolved.accuracy) add("  phase", name_of(phase.kind));
    const auto values = values_on_cluster(resolved, phase.roles);
    for (std::size_t i = 0; i < values.size(); ++i)
      add("  " + phase.roles[i].id, typed_command(phase.roles[i], values[i]));
    if (phase.kind != PhaseKind::benchmark) continue;
    const auto& workload = resolved.plan.workload;
    if (!workload.file.empty()) add("  trace", workload.file);
    if (workload.output) add("  osl", std::to_string(workload.output->mean));
    for (const Level& level : resolved.levels)
      resolved.search ? add("  search", describe(*resolved.search, level)) : add("  point", describe(level));
  }
  if (resolved.refusal) add("  cannot run", resolved.refusal->problem() + "; " + resolved.refusal->remedy());
  text += '\n';
}

json::array roles_json(const Case& resolved, const std::vector<Role>& roles) {
  json::array documents;
  for (const Invocation& invocation : shown_on_cluster(resolved, roles)) {
    const Role& role = roles[documents.size()];
    json::object& document = documents.emplace_back(json::object_kind).as_object();
    document["role"] = name_of(role.kind);
    document["id"] = role.id;
    document["node"] = role.node;
    document["gpus"] = fields_to_json(role.gpus);
    document["port"] = or_null(role.ports.at(placeholder::port).number);
    document["tp"] = or_null(role.parallelism.tp);
    document["dcp"] = or_null(role.parallelism.dcp);
    document["speculative_tokens"] = or_null(role.parallelism.speculative_tokens);
    document["argv"] = fields_to_json(invocation.argv);
    document["env"] = fields_to_json(invocation.env);
  }
  return documents;
}

// The first phase's roles are the case's, and are not given twice.
json::array phases_json(const Case& resolved) {
  json::array documents;
  for (const Phase& phase : resolved.phases) {
    json::object document{{"phase", name_of(phase.kind)}};
    if (!documents.empty()) document["roles"] = roles_json(resolved, phase.roles);
    documents.push_back(std::move(document));
  }
  return documents;
}

json::object cluster_json(const Cluster& cluster) {
  json::object document = std::move(fields_to_json(cluster).as_object());
  for (auto& field : document) {
    if (field.value() == "" || (field.key() == "gpu_vendor" && field.value() == "unknown"))
      field.value() = nullptr;
  }
  return document;
}

}  // namespace

std::vector<Invocation> shown_on_cluster(const Case& resolved, const std::vector<Role>& roles) {
  const std::vector<Variables> values = values_on_cluster(resolved, roles);
  std::vector<Invocation> invocations;
  invocations.reserve(roles.size());
  for (const Role& role : roles) invocations.push_back(filled(role.shown(), values[invocations.size()]));
  return invocations;
}

json::object to_json(const Case& resolved) {
  const auto& workload = resolved.plan.workload;
  json::value whole(json::object_kind);
  json::object& document = whole.as_object();
  document["name"] = resolved.name;
  document["model"] = resolved.model;
  document["suite"] = resolved.suite;
  document["topology"] = resolved.topology;
  document["display_topology"] = resolved.display_topology;
  document["isl"] = distinct(resolved.levels, isl_of);
  document["osl"] = workload.output ? json::value(workload.output->mean) : json::value(nullptr);
  document["trace"] = text_or_null(workload.file);
  document["agentic"] = workload.format == workload::FileFormat::weka;
  document["concurrency"] = distinct(resolved.levels, &Level::concurrency);
  document["requests_per_s"] = distinct(resolved.levels, &Level::requests_per_s);
  document["points"] = resolved.points();
  document["repeats"] = resolved.repeats;
  document["search"] = search_json(resolved.search);
  document["roles"] = roles_json(resolved, resolved.roles());
  document["phases"] = phases_json(resolved);
  document["accuracy"] = fields_to_json(resolved.accuracy);
  document["url"] =
      text_or_null(resolved.roles().empty() ? net::parse_url(resolved.plan.target.url).text() : "");
  document["cluster"] = cluster_json(resolved.cluster);
  document["deployment"] = records::to_json(resolved.deployment);
  document["recorded"] = resolved.recorded;
  document["cannot_run"] = text_or_null(resolved.refusal ? resolved.refusal->problem() : "");
  document["commit"] = text_or_null(resolved.origin.commit);
  document["ci_run"] = text_or_null(resolved.origin.run_url);
  resolved.secrets->hide_in(whole);
  return std::move(document);
}

std::string listing(std::span<const Case> cases, bool as_json) {
  if (as_json) {
    json::value document(json::object_kind);
    json::array& documents = document.as_object()["cases"].emplace_array();
    for (const Case& resolved : cases) documents.push_back(to_json(resolved));
    return pretty_json(document);
  }
  std::string text;
  text.reserve(cases.size() * 2048);
  std::size_t points = 0, searches = 0;
  for (const Case& resolved : cases) {
    append_case_text(resolved, text);
    (resolved.search ? searches : points) += resolved.points();
  }
  const auto shows_cluster_addresses = [](const Case& resolved) {
    const std::vector<Role>& roles = resolved.roles();
    return roles.size() > 1 || (!roles.empty() && roles.front().invocation.uses(placeholder::listen_address));
  };
  if (std::ranges::any_of(cases, shows_cluster_addresses)) {
    text +=
        "A local run listens on 127.0.0.1, and takes free ports for those that the matrix does not set.\n";
  }
  text += count_and_noun(cases.size(), "case");
  if (points > 0 || searches == 0) text += ", " + count_and_noun(points, "point");
  if (searches > 0) text += fmt::format(", {} search{}", searches, searches == 1 ? "" : "es");
  return std::move(text) + '\n';
}

}  // namespace wattmark::matrix
