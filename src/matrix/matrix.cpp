#include "matrix/matrix.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "matrix/benchmark.hpp"
#include "matrix/deployment.hpp"
#include "matrix/inferencex.hpp"
#include "matrix/pool.hpp"
#include "matrix/server.hpp"
#include "matrix/variants.hpp"

namespace wattmark::matrix {
namespace {

class Resolver {
 public:
  Resolver(Reading& reading, Overlays& overlays, const Overrides& overrides)
      : reading_(reading),
        overrides_(overrides),
        variants_(overlays),
        defaults_(reading),
        backends_(reading),
        overridden_(overlays.of(overrides)) {}

  std::vector<Case> read(const yaml::Node& root) {
    const std::string remedy = "list each model under 'models', as in examples/mock.yaml";
    if (root.kind != yaml::Kind::map)
      throw InputError(reading_.at(root.line), "this is not a matrix: it has no 'models'", remedy);
    const Block top(reading_, Value(reading_, "", root, 0), reading_.top());
    const auto defaults = top.get("defaults");
    backends_ = top.block("backends");
    for (const Value& backend : backends_.all()) unused_backends_.emplace(backend.key(), backend.where());
    const auto models = top.block("models").all();
    if (models.empty()) {
      reading_.defer({reading_.at(0), "the matrix has no 'models'", remedy});
      return {};
    }
    defaults_ = Block(reading_, defaults);
    for (const Value& model : models) add_model(model);
    for (const auto& [backend, where] : unused_backends_) {
      if (!overrides_.assignments.empty()) break;
      reading_.defer({where, fmt::format("no model has backend '{}'", printable(backend)),
                      "name it in a model's 'backend', or remove it"});
    }
    return std::move(cases_);
  }

 private:
  void add_model(const Value& name) {
    const Block model(reading_, name);
    const auto suites = model.block("suites").all();
    if (suites.empty()) {
      reading_.defer({name.where(), fmt::format("model '{}' has no 'suites'", printable(name.key())),
                      "add 'suites', each a named list of cases"});
      add_variants(model, Block(reading_), {});  // Asks for its keys, which would else all pass for unknown.
    }
    for (const Value& suite : suites) {
      if (suite.node().kind != yaml::Kind::list || suite.node().items.empty()) {
        throw suite.refusal("give the suite a list of cases, each starting with '- name:'");
      }
      line_of_case_.clear();
      for (const Value& item : suite.items())
        add_variants(model, Block(reading_, item),
                     {.model = name.key(), .suite = suite.key(), .where = item.where()});
    }
  }

  void add_variants(const Block& model, const Block& own, Case named) {
    own.read("name", named.name);
    if (named.name.empty())
      reading_.defer({named.where, "a case has no 'name'", "add one; results are listed under it"});
    const Block sweep = layered(model, own.under(overridden_), named.deployment.engine).block("sweep");
    for (const Variant& variant : variants_.of(sweep, named.where)) {
      Case resolved = named;
      if (!variant.label.empty()) resolved.name += "/" + variant.label;
      const Block settings =
          layered(model, own.under(variant.layer).under(overridden_), resolved.deployment.engine);
      add_case(settings, std::move(resolved));
    }
  }

  // Lays the case over its model, backend and defaults, and names the backend.
  Block layered(const Block& model, const Block& own, std::string& engine) {
    engine = defaults_.under(model).under(own).text("backend");
    if (engine.empty() && backends_.get("atom")) engine = "atom";
    unused_backends_.erase(engine);
    const Block backend(reading_, backends_.get(engine));
    if (const Engine built_in = engine_named(engine); built_in != Engine::other) engine = name_of(built_in);
    return defaults_.under(backend).under(model).under(own);
  }

  void add_case(const Block& settings, Case resolved) {
    if (const auto [first, fresh] = line_of_case_.emplace(resolved.name, resolved.where.line); !fresh) {
      reading_.defer({resolved.where,
                      fmt::format("the suite already has a case '{}', on line {}", printable(resolved.name),
                                  first->second),
                      "give each case its own name"});
    }
    records::Deployment& deployment = resolved.deployment;
    deployment.model = resolved.model;
    settings.read("precision", deployment.precision);
    settings.read("hardware", deployment.hardware);
    settings.read("gpus", deployment.gpus, {1, 1e6});
    read_benchmark(settings, overrides_, resolved);
    read_phases(settings, resolved);
    resolved.power = read_power(settings);
    read_server(settings, overrides_.simulate, resolved);
    points_ += resolved.levels.size();
    check_size(cases_.size() + 1, points_, resolved.where);
    cases_.push_back(std::move(resolved));
  }

  Reading& reading_;
  const Overrides& overrides_;
  Variants variants_;
  Block defaults_, backends_, overridden_;
  std::map<std::string, Location> unused_backends_;
  std::map<std::string, std::size_t> line_of_case_;  // In the suite being read.
  std::vector<Case> cases_;
  std::size_t points_ = 0;
};

// All the levels once, and then all again, so that a drift in the server's speed is spread over them.
void add_repeats(std::vector<Case>& cases) {
  std::size_t points = 0;
  for (Case& resolved : cases) {
    const std::size_t distinct = resolved.levels.size();
    points += distinct * resolved.repeats;
    check_size(cases.size(), points, resolved.where);
    for (std::size_t at = distinct; at < distinct * resolved.repeats; ++at) {
      Level again = resolved.levels[at - distinct];
      ++again.repeat;
      resolved.levels.push_back(again);
    }
  }
}

void check_plans(const Case& resolved) {
  try {
    for (const Level& level : resolved.levels) {
      load::Plan plan = unseeded_plan(resolved, level);
      if (plan.target.url.empty()) plan.target.url = "http://127.0.0.1";
      load::check(plan);
    }
  } catch (const InputError& error) {
    throw InputError(resolved.where, fmt::format("case '{}': {}", printable(resolved.name), error.problem()),
                     error.remedy());
  }
}

void keep_matching(std::vector<Case>& cases, const std::vector<std::string>& globs, std::string Case::*name,
                   std::string_view noun) {
  if (globs.empty()) return;
  const auto matches = [&](const Case& resolved, const std::string& glob) {
    return resolved.*name == glob || ::fnmatch(glob.c_str(), (resolved.*name).c_str(), 0) == 0;
  };
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(cases, [&](const Case& resolved) { return matches(resolved, glob); })) continue;
    std::vector<std::string> names;
    std::ranges::transform(cases, std::back_inserter(names), name);
    throw InputError({cases.front().where.file}, fmt::format("no {} matches '{}'", noun, printable(glob)),
                     fmt::format("the nearest is '{}'", printable(nearest_word(glob, names))));
  }
  std::erase_if(cases, [&](const Case& resolved) {
    return std::ranges::none_of(globs, [&](const std::string& glob) { return matches(resolved, glob); });
  });
}

// A list that is short for one case may do for the ones that are selected.
void check_nodes(const Case& resolved) {
  const Cluster& cluster = resolved.cluster;
  if (cluster.nodes.empty() || cluster.nodes.size() >= cluster.node_count) return;
  throw case_error(
      resolved, fmt::format("needs {} nodes, and 'nodes' lists {}", cluster.node_count, cluster.nodes.size()),
      "list more, or none to let the scheduler choose");
}

void add_key_paths(const Section& section, std::set<std::string>& paths) {
  for (const auto& [key, inner] : section.keys) {
    paths.insert(inner->name);
    add_key_paths(*inner, paths);
  }
}

}  // namespace

void check_size(std::size_t cases, std::size_t points, const Location& where) {
  if (cases <= max_cases && points <= max_points) return;
  throw InputError(where,
                   fmt::format("the matrix passes the limit of {} cases or {} points", max_cases, max_points),
                   "split it");
}

std::vector<Case> resolve(const std::string& path, const Selection& selection, const Host& host,
                          const Overrides& overrides) {
  return resolve_text(read_text_file(path, yaml::max_file_bytes), path, selection, host, overrides);
}

std::vector<Case> resolve_text(std::string_view text, const std::string& path, const Selection& selection,
                               const Host& host, const Overrides& overrides) {
  const yaml::Document document(text, path);
  Reading reading(path, host);
  Overlays overlays(reading);
  std::vector<Case> cases;
  try {
    cases = is_inferencex(document.root()) ? read_inferencex(document.root(), reading, overlays, overrides)
                                           : Resolver(reading, overlays, overrides).read(document.root());
    reading.finish(overrides.simulate || !overrides.assignments.empty() || !overrides.command.empty());
    std::ranges::for_each(cases, check_plans);
    add_repeats(cases);
  } catch (const InputError& error) {
    throw InputError(error.where(), reading.secrets().hide(error.problem()), error.remedy());
  }
  keep_matching(cases, selection.suites, &Case::suite, "suite");
  keep_matching(cases, selection.cases, &Case::name, "case");
  std::ranges::for_each(cases, check_nodes);
  if (!overrides.trace.empty() &&
      std::ranges::all_of(cases, [](const Case& one) { return one.plan.workload.file.empty(); }))
    throw InputError("--trace has no effect: no case replays one",
                     "remove it, or add --set benchmark.kind=trace");

  const auto secrets = std::make_shared<Secrets>(reading.secrets());
  const Origin origin = origin_of(host);
  for (Case& resolved : cases) {
    hide_late_secrets(resolved, *secrets);
    resolved.secrets = secrets;
    resolved.origin = origin;
  }
  return cases;
}

std::set<std::string> case_keys() {
  const Host host;
  Reading reading("", host);
  Overlays overlays(reading);
  const yaml::Document least("models: {m: {suites: {s: [{}]}}}", "");
  Resolver(reading, overlays, {}).read(least.root());
  std::set<std::string> paths;
  add_key_paths(reading.layer(), paths);
  return paths;
}

}  // namespace wattmark::matrix
