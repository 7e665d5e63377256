#include "matrix/matrix.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "matrix/benchmark.hpp"
#include "matrix/server.hpp"

namespace wattmark::matrix {
namespace {

class Resolver {
 public:
  Resolver(Reading& reading, Block defaults, Block backends)
      : reading_(reading), defaults_(std::move(defaults)), backends_(std::move(backends)) {}

  void add_model(const Value& name) {
    const Block model(reading_, name);
    const auto suites = model.block("suites").all();
    if (suites.empty()) {
      reading_.defer({name.where(), fmt::format("model '{}' has no 'suites'", printable(name.key())),
                      "add 'suites', each a named list of cases"});
      add_case(model, Block(reading_),
               {});  // Asks for the model's keys, which would else all pass for unknown.
    }
    for (const Value& suite : suites) {
      if (suite.node().kind != yaml::Kind::list || suite.node().items.empty()) {
        throw suite.refusal("give the suite a list of cases, each starting with '- name:'");
      }
      std::map<std::string, std::size_t> line_of;
      for (const Value& item : suite.items()) {
        const Case& added = add_case(model, Block(reading_, item),
                                     {.model = name.key(), .suite = suite.key(), .where = item.where()});
        if (const auto [first, fresh] = line_of.emplace(added.name, added.where.line); !fresh) {
          reading_.defer({added.where,
                          fmt::format("the suite already has a case '{}', on line {}", printable(added.name),
                                      first->second),
                          "give each case its own name"});
        }
      }
    }
  }

  std::vector<Case> take_cases() {
    for (const Value& backend : backends_.all()) {
      if (used_backends_.contains(backend.key())) continue;
      reading_.defer({backend.where(), fmt::format("no model has backend '{}'", printable(backend.key())),
                      "name it in a model's 'backend', or remove it"});
    }
    return std::move(cases_);
  }

 private:
  const Case& add_case(const Block& model, const Block& own, Case resolved) {
    own.read("name", resolved.name);
    if (resolved.name.empty())
      reading_.defer({resolved.where, "a case has no 'name'", "add one; results are listed under it"});

    const Block backend = read_backend(defaults_.under(model).under(own), resolved.deployment.engine);
    const Block shared = defaults_.under(backend).under(model);
    const Block settings = shared.under(own);
    read_labels(settings, resolved);
    read_benchmark(settings, resolved);
    read_server(settings, shared.block("service").block("decode").under(own.block("decode")), resolved);

    points_ += resolved.levels.size();
    if (cases_.size() == max_cases || points_ > max_points) {
      throw InputError(
          resolved.where,
          fmt::format("the matrix passes the limit of {} cases or {} points", max_cases, max_points),
          "split it");
    }
    return cases_.emplace_back(std::move(resolved));
  }

  Block read_backend(const Block& settings, std::string& engine) {
    settings.read("backend", engine);
    used_backends_.insert(engine);
    Block backend(reading_, backends_.get(engine));
    for (const char* built_in : {"llama.cpp", "mock"}) {
      if (equal_ignoring_case(engine, built_in)) engine = built_in;
    }
    return backend;
  }

  static void read_labels(const Block& settings, Case& resolved) {
    resolved.topology = "agg";
    if (const auto topology = settings.get("topology")) {
      resolved.topology = topology->text();
      if (!resolved.topology.starts_with("agg")) {
        throw topology->refusal(
            "wattmark starts one server for a case, which is topology 'agg'; start prefill and decode "
            "workers yourself and give their router as 'server.url'");
      }
    }
    settings.read("display_topology", resolved.topology);
    records::Deployment& deployment = resolved.deployment;
    deployment.model = resolved.model;
    settings.read("precision", deployment.precision);
    settings.read("hardware", deployment.hardware);
    settings.read("gpus", deployment.gpus, {1, 1e6});
  }

  Reading& reading_;
  Block defaults_, backends_;
  std::set<std::string> used_backends_;
  std::vector<Case> cases_;
  std::size_t points_ = 0;
};

std::vector<Case> read_cases(Reading& reading, const yaml::Node& root) {
  const std::string remedy = "list each model under 'models', as in examples/mock.yaml";
  if (root.kind != yaml::Kind::map)
    throw InputError(reading.at(root.line), "this is not a matrix: it has no 'models'", remedy);
  const Block top(reading, Value(reading, "", root, 0), reading.top());
  const auto defaults = top.get("defaults");
  const Block backends = top.block("backends");
  const auto models = top.block("models").all();
  if (models.empty()) {
    backends.all();
    reading.defer({reading.at(0), "the matrix has no 'models'", remedy});
    return {};
  }
  Resolver resolver(reading, Block(reading, defaults), backends);
  for (const Value& model : models) resolver.add_model(model);
  return resolver.take_cases();
}

void check_plans(const Case& resolved) {
  try {
    for (const Level& level : resolved.levels) {
      load::Plan plan = plan_for(resolved, level);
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

}  // namespace

std::vector<Case> resolve(const std::string& path, const Selection& selection, const Host& host) {
  const yaml::Document document = yaml::read_file(path);
  Reading reading(path, host);
  std::vector<Case> cases;
  try {
    cases = read_cases(reading, document.root());
    reading.finish(false);
    std::ranges::for_each(cases, check_plans);
  } catch (const InputError& error) {
    throw InputError(error.where(), reading.secrets().hide(error.problem()), error.remedy());
  }
  keep_matching(cases, selection.suites, &Case::suite, "suite");
  keep_matching(cases, selection.cases, &Case::name, "case");

  const auto secrets = std::make_shared<Secrets>(reading.secrets());
  for (Case& resolved : cases) {
    describe_server(resolved, *secrets, host);
    resolved.secrets = secrets;
  }
  return cases;
}

}  // namespace wattmark::matrix
