#include "matrix/server.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/counted.hpp"
#include "base/text.hpp"
#include "matrix/deployment.hpp"
#include "matrix/flags.hpp"
#include "matrix/layout.hpp"
#include "matrix/router.hpp"
#include "matrix/traits.hpp"
#include "net/url.hpp"

namespace wattmark::matrix {
namespace {

enum class Shape { lone, replicas, split };

Shape read_shape(const Block& settings, Case& resolved) {
  const bool has_prefill = settings.get("prefill") || settings.block("service").get("prefill");
  const bool has_router = settings.get("router").has_value();
  settings.read("topology", resolved.topology);
  const bool aggregated =
      resolved.topology.empty() ? !has_prefill : lowered(resolved.topology).starts_with("agg");
  return !aggregated ? Shape::split : has_router ? Shape::replicas : Shape::lone;
}

// A label that disagrees with the workers would put a figure under the wrong name.
void name_topology(const Block& settings, std::span<const Pool> pools, bool remote, Case& resolved) {
  const bool split_roles = pools.size() == 2;
  const std::uint32_t workers = pools.back().workers;
  const bool lone = pools.front().kind == RoleKind::server;
  const std::string actual = split_roles ? fmt::format("{}P{}D", pools.front().workers, workers)
                             : lone      ? "agg"
                                         : count_and_noun(workers, "replica");
  const std::string label = lowered(resolved.topology);
  const std::string_view counts = std::string_view(label).substr(0, label.find_first_not_of("0123456789pd"));
  if (!remote && split_roles && counts.ends_with('d') && counts.find('p') != std::string_view::npos &&
      !equal_ignoring_case(counts, actual)) {
    settings.reading().defer(case_error(
        resolved,
        fmt::format("has topology '{}', but its workers are {}", printable(resolved.topology), actual),
        "set 'prefill.workers' and 'decode.workers'; the topology is only a label"));
  }
  if (lone && workers > 1)
    settings.reading().defer(
        case_error(resolved, "has several workers and no router", "add 'router: {policy: round_robin}'"));

  const std::string display = settings.text("display_topology");
  const bool labelled = !resolved.topology.empty() && label != "agg" && !equal_ignoring_case(label, actual);
  resolved.display_topology = !display.empty() ? display : labelled ? resolved.topology : actual;
  if (resolved.topology.empty()) resolved.topology = split_roles ? lowered(actual) : "agg";
  if (remote && split_roles && display.empty()) resolved.display_topology = resolved.topology;

  Settings& named = resolved.deployment.settings;
  if (resolved.display_topology != "agg") named["topology"] = resolved.display_topology;
  if (!remote && !lone && !lowered(resolved.display_topology).starts_with(lowered(actual)))
    named["workers"] = actual;
}

// The key that a server is started with is the one to call it with.
std::string own_api_key(const Invocation& invocation) {
  if (const auto keys = flag_value(invocation.argv, {"--api-key"}))
    return std::string(split(*keys, ',').front());
  for (const char* name : {"LLAMA_API_KEY", "VLLM_API_KEY"}) {
    if (const auto found = invocation.env.find(name); found != invocation.env.end()) return found->second;
  }
  return {};
}

net::Url read_url(const Value& url) {
  const std::string text = url.text();
  try {
    return net::parse_url(text);
  } catch (const InputError& error) {
    throw InputError(url.where(), error.problem(), error.remedy());
  }
}

void use_running_server(const Value& url, Reading& reading, Case& resolved) {
  load::Target& target = resolved.plan.target;
  reading.secrets().take_from(url.text());
  target.url = url.text();
  resolved.deployment.settings["url"] = read_url(url).text();
  target.model = resolved.model;  // Of a host with many models, the first would be the wrong one.
  target.api_key = reading.host().variable("OPENAI_API_KEY");
}

// ATOM's launcher starts more than the servers for these.
void refuse_side_services(std::span<const Pool> pools, Case& resolved) {
  for (const Pool& pool : pools) {
    if (pool.engine != Engine::atom) continue;
    for (const auto& [name, value] : pool.invocation.env) {
      const bool store = name == "MOONCAKE_STORE" && value == "1";
      if (!store && !name.starts_with("ATOMESH_TORCH_PROFILE_")) continue;
      resolved.refusal = case_error(resolved,
                                    fmt::format("sets {}, and wattmark does not start {}", printable(name),
                                                store ? "Mooncake Store's daemons" : "a profiler"),
                                    "leave the case out with --suite or --case, or remove the variable");
      return;
    }
  }
}

void note_weights(std::span<const Pool> pools, const std::string& model_path, Case& resolved) {
  Cluster& cluster = resolved.cluster;
  for (const std::string& path : {pools.back().draft_model, pools.front().draft_model, model_path}) {
    if (path.empty() || std::ranges::count(resolved.weights, path) > 0) continue;
    resolved.weights.push_back(path);
    if (cluster.container != ContainerRuntime::none && path.starts_with('/') &&
        std::ranges::count(cluster.mounts, path) == 0)
      cluster.mounts.insert(cluster.mounts.begin(), path);
  }
}

// The servers of a case, as the file has them.
class Fleet {
 public:
  Fleet(const Block& settings, Shape shape, Serving serving, const Case& resolved)
      : reading_(settings.reading()), serving_(std::move(serving)), layout_(read_layout(settings)) {
    const char* no_router = "the case has no router";
    const char* no_prefill = "the case has no prefill workers; its servers take 'common' and 'decode'";
    const Block router = settings.role("router").only_if(shape != Shape::lone, no_router);
    serving_.runner = settings.block("runner").text("slurm_submit_runner");
    serving_.model_path = read_model_path(settings, resolved.model, serving_.runner);
    serving_.protocol = read_protocol(router, serving_.engine);
    const Block server = settings.block("server");
    server.read("stop_timeout", stop_timeout_s_, {0, 1e5});

    const RoleKind kind = shape == Shape::split      ? RoleKind::decode
                          : shape == Shape::replicas ? RoleKind::replica
                                                     : RoleKind::server;
    pools_.push_back(read_pool(settings, settings.role("decode"), kind, serving_, resolved));
    // What a case does not have is read all the same, so that its keys are named as having no effect.
    Serving for_prefill = serving_;
    for_prefill.starts = serving_.starts && shape == Shape::split;
    const Block prefill = settings.only_if(shape == Shape::split, no_prefill);
    Pool prefill_pool = read_pool(prefill, prefill.role("prefill"), RoleKind::prefill, for_prefill, resolved);
    if (shape == Shape::split) pools_.insert(pools_.begin(), std::move(prefill_pool));
    router_ = read_router(settings.only_if(shape != Shape::lone, no_router), router, pools_, serving_,
                          api_key(), resolved);

    const auto port = server.only_if(shape == Shape::lone, "the case has a router; see 'router.port'")
                          .number<std::uint16_t>("port", {1, 65535});
    if (shape != Shape::lone) return;
    router_.reset();
    const auto routers = settings.role("router").number<std::uint16_t>("port", {1, 65535});
    pools_.back().port = port ? port : routers;
  }

  const std::vector<Pool>& pools() const { return pools_; }
  std::string api_key() const { return own_api_key(pools_.back().invocation); }

  void place(Case& resolved) const {
    for (Phase& phase : resolved.phases) {
      phase.roles = place_workers(pools_, layout_, phase.kind, resolved, reading_);
      resolved.cluster.node_count = phase.roles.back().node + 1;
      if (router_) phase.roles.push_back(place_router(*router_, phase.roles, phase.kind));
      check_ports(phase.roles, resolved, reading_);
      for (Role& role : phase.roles) {
        role.stop_timeout_s = stop_timeout_s_;
        hide_secrets(role, reading_.secrets());
      }
    }
    std::map<RoleKind, std::size_t> program_words;
    for (const Pool& pool : pools_) program_words[pool.kind] = pool.program_words;
    if (router_) program_words[RoleKind::router] = router_->program_words;
    describe_roles(resolved, program_words, pools_.back().engine == Engine::atom);
    describe_topology(pools_, resolved);
    note_weights(pools_, serving_.model_path, resolved);
    refuse_side_services(pools_, resolved);
  }

 private:
  Reading& reading_;
  Serving serving_;
  Layout layout_;
  std::vector<Pool> pools_;  // Prefill comes first.
  std::optional<Router> router_;
  double stop_timeout_s_ = Role().stop_timeout_s;
};

}  // namespace

void read_access(const Block& settings, bool remote, Case& resolved) {
  settings.block("benchmark").read("wait_server_timeout", resolved.wait_server_timeout_s, {0.001, 1e7});
  settings.block("runner").read("log_root", resolved.log_root);
  const Block server = settings.block("server");
  load::Target& target = resolved.plan.target;
  Secrets& secrets = server.reading().secrets();
  server.read("served_model_name", target.model);
  server.read("api_key", target.api_key);
  secrets.add(target.api_key);
  if (const auto file = server.only_if(remote, "it needs a 'url'").get("ca_file"))
    target.ca_file = file->path();
  for (const Value& header : server.block("headers").all()) {
    if (header.node().kind == yaml::Kind::null) continue;
    const std::string value = header.text();
    try {
      target.headers.push_back(net::parse_header(header.key() + ": " + value));
    } catch (const InputError& error) {
      throw InputError(header.where(), fmt::format("'{}' is not a valid header", printable(header.key())),
                       error.remedy());
    }
    if (is_secret_name(header.key())) secrets.add(split(value, ' ').back());
  }
}

void read_server(const Block& settings, bool simulate, Case& resolved) {
  const auto url = settings.block("server").get("url");
  const bool remote = url && !simulate;
  const Block ours = settings.only_if(!remote, "the case uses the server at its 'url' and starts none");
  const Engine engine = engine_named(resolved.deployment.engine);
  resolved.cluster = read_cluster(ours);
  if (engine == Engine::atom && resolved.cluster.gpu_vendor == GpuVendor::unknown)
    resolved.cluster.gpu_vendor = GpuVendor::amd;
  resolved.deployment.simulated = simulate || engine == Engine::mock;

  Shape shape = read_shape(settings, resolved);
  if (url && simulate) shape = Shape::lone;
  const Fleet fleet(ours, shape, {.engine = engine, .starts = !remote, .simulate = simulate}, resolved);
  name_topology(settings, fleet.pools(), remote, resolved);
  if (const auto script = ours.get("server_script")) resolved.recorded["server_script"] = script->text();
  if (remote) {
    use_running_server(*url, settings.reading(), resolved);
  } else {
    fleet.place(resolved);
    // Workers on one node hand over their caches by another path than those on two.
    if (shape != Shape::lone && read_layout(ours) != Layout::multi_node)
      resolved.deployment.settings["pd_worker_layout"] = lowered(ours.text("pd_worker_layout"));
    resolved.plan.target.api_key = fleet.api_key();
    // Loading and compiling a large model takes most of an hour.
    resolved.wait_server_timeout_s = is_gpu_engine(engine) ? 5000 : 600;
  }
  if (simulate) resolved.deployment.engine = name_of(Engine::mock);
  ours.block("benchmark")
      .only_if(shape != Shape::lone, "the case has no router")
      .read("wait_router_timeout", resolved.wait_router_timeout_s, {0.001, 1e7});
  read_access(settings, remote, resolved);
}

}  // namespace wattmark::matrix
