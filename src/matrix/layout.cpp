#include "matrix/layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "matrix/engines.hpp"
#include "matrix/flags.hpp"

namespace wattmark::matrix {
namespace {

constexpr std::uint32_t usual_gpus_per_node = 8;
constexpr std::uint32_t first_handshake_port = 6301;
constexpr std::uint32_t first_bootstrap_port = 8998;

constexpr std::array<std::pair<const char*, const char*>, 7> atom_cache_folders{{
    {"HOME", "home"},
    {"XDG_CACHE_HOME", "xdg"},
    {"TORCHINDUCTOR_CACHE_DIR", "torchinductor"},
    {"TRITON_CACHE_DIR", "triton"},
    {"AITER_CACHE_DIR", "aiter"},
    {"AITER_JIT_DIR", "aiter/jit"},
    {"FLYDSL_RUNTIME_CACHE_DIR", "flydsl"},
}};

struct Seat {
  std::uint32_t node = 0, first_gpu = 0;
  std::uint32_t index = 0;    // Among the workers of its role.
  std::uint32_t sharing = 0;  // The same where the role shares nodes, else 0.
};

bool shares_nodes(Layout layout, RoleKind kind) {
  if (layout == Layout::prefill_single_node) return kind == RoleKind::prefill;
  if (layout == Layout::decode_single_node) return kind != RoleKind::prefill;
  return layout != Layout::multi_node;
}

class Placer {
 public:
  Placer(Layout layout, PhaseKind phase, const Case& resolved, Reading& reading)
      : layout_(layout), phase_(phase), resolved_(resolved), reading_(reading) {}

  void add(const Pool& pool) {
    if (layout_ == Layout::single_node && splits(pool.kind) && pool.workers > 1)
      fault("has more than one prefill or decode worker in layout single_node", "use 'packed_nodes'");
    Invocation invocation = pool.invocation;
    if (phase_ != PhaseKind::benchmark) drop_faked_acceptance(invocation);
    for (std::uint32_t index = 0; index < pool.workers; ++index) {
      charge(invocation);
      roles_.push_back(make_role(pool, invocation, next_seat(pool, index)));
    }
  }

  std::vector<Role> take() { return std::move(roles_); }

 private:
  Seat next_seat(const Pool& pool, std::uint32_t index) {
    const bool shares = shares_nodes(layout_, pool.kind);
    const auto& width = pool.parallelism.gpus;
    auto room = resolved_.cluster.gpus_per_node;
    if (!room && layout_ == Layout::packed_nodes) room = usual_gpus_per_node;
    const auto overflows = [&] { return width && room && used_gpus_ + *width > *room; };

    const bool fresh_node = layout_ == Layout::packed_nodes
                                ? overflows()
                                : layout_ != Layout::single_node && (!shares || index == 0);
    if (fresh_node && !roles_.empty()) {
      ++node_;
      used_gpus_ = 0;
    }
    if (overflows()) {
      fault(fmt::format("puts {} GPUs on a node of {}", used_gpus_ + *width, *room),
            "lower 'tp' or 'workers', or change 'pd_worker_layout' or 'runner.gpus_per_node'");
    }
    const Seat seat{node_, used_gpus_, index, shares ? index : 0};
    if (width) used_gpus_ += *width;
    return seat;
  }

  Role make_role(const Pool& pool, const Invocation& invocation, const Seat& seat) {
    const std::uint32_t handshake = first_handshake_port + port_offset(phase_);
    const std::uint32_t own_handshake = handshake + seat.first_gpu;
    Role role{.kind = pool.kind, .node = seat.node, .parallelism = pool.parallelism};
    if (pool.kind != RoleKind::server) role.id = fmt::format("{}-{}", name_of(pool.kind), seat.index);
    role.invocation =
        filled(invocation, {{placeholder::worker_index, std::to_string(seat.index)},
                            {placeholder::own_handshake_port, std::to_string(own_handshake)},
                            {placeholder::handshake_port,
                             std::to_string(layout_ == Layout::packed_nodes ? own_handshake : handshake)}});
    give_ports(role, pool, seat);
    give_gpus(role, pool, seat);
    if (pool.engine == Engine::atom && pool.kind != RoleKind::server) keep_atom_workers_apart(role, seat);
    return role;
  }

  void give_ports(Role& role, const Pool& pool, const Seat& seat) {
    const auto flag =
        flag_value(role.invocation.argv, {pool.engine == Engine::atom ? "--server-port" : "--port"});
    const bool built_in = !role.invocation.uses(placeholder::port) || parse_integer(flag.value_or(""));
    if (built_in && !pool.port) {
      fault("does not say which port its server listens on",
            fmt::format("use ${{PORT}} for the port in its command, or set '{}.port'",
                        pool.kind == RoleKind::replica ? "decode" : name_of(pool.kind)));
    }
    const std::uint32_t offset = port_offset(phase_) + seat.sharing;
    const std::uint32_t usual = pool.kind == RoleKind::server    ? 8000
                                : pool.kind == RoleKind::prefill ? 8010
                                                                 : 8020;
    const bool any_will_do = pool.kind == RoleKind::server && !pool.port && !is_gpu_engine(pool.engine);
    role.ports[placeholder::port] = any_will_do ? Port{} : port_of(pool.port, usual, offset, built_in);
    // Decode's are apart from prefill's, should its command take one too.
    if (role.invocation.uses(placeholder::bootstrap_port)) {
      role.ports[placeholder::bootstrap_port] =
          port_of({}, first_bootstrap_port + (pool.kind == RoleKind::prefill ? 0 : 500), offset, false);
    }
  }

  void give_gpus(Role& role, const Pool& pool, const Seat& seat) {
    const auto& width = pool.parallelism.gpus;
    if (!width) return;
    reading_.spend(*width * sizeof(std::uint64_t), resolved_.where.line);
    Variables& env = role.invocation.env;
    if (layout_ == Layout::packed_nodes) {
      for (const char* name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) env.erase(name);
    }
    for (std::uint32_t gpu = 0; gpu < *width; ++gpu) role.gpus.push_back(seat.first_gpu + gpu);
    for (const char* name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
      if (const auto own = env.find(name); own != env.end()) return take_own_gpus(role, name, own->second);
    }
    // ROCm heeds CUDA's variable too.
    role.gpus_variable =
        resolved_.cluster.gpu_vendor == GpuVendor::amd ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    std::string& list = env[role.gpus_variable];
    for (const std::uint32_t gpu : role.gpus) list += fmt::format("{}{}", list.empty() ? "" : ",", gpu);
  }

  void take_own_gpus(Role& role, const char* name, const std::string& list) {
    const auto names = split(list, ',');
    if (names.size() < role.gpus.size()) {
      return fault(fmt::format("needs {} GPUs for {}, and its {} lists {}", role.gpus.size(), role.id, name,
                               names.size()),
                   "list more, or remove the variable");
    }
    for (std::size_t i = 0; i < role.gpus.size(); ++i) {
      const auto number = parse_integer(trimmed(names[i]));
      if (number >= 0 && number < 1024) role.gpus[i] = static_cast<std::uint32_t>(*number);
    }
  }

  void keep_atom_workers_apart(Role& role, const Seat& seat) {
    Variables& env = role.invocation.env;
    for (const auto& [name, folder] : atom_cache_folders)
      env.try_emplace(name, reference(placeholder::cache_folder) + "/" + folder);
    if (layout_ == Layout::multi_node) return;
    std::uint32_t port = (role.kind == RoleKind::prefill ? 29500 : 29700) + port_offset(phase_) +
                         seat.sharing * (layout_ == Layout::packed_nodes ? 400 : 200);
    for (const char* name : {"ATOM_DP_MASTER_PORT", "ATOM_DP_BASE_PORT"}) {
      if (!env.emplace(name, std::to_string(port)).second)
        fault(fmt::format("sets {}, but workers that share a node each need their own", name),
              "remove it from 'env'");
      port += 100;
    }
  }

  // Each worker has a copy, and another to show.
  void charge(const Invocation& invocation) {
    std::size_t bytes = sizeof(Role);
    for (const std::string& word : invocation.argv) bytes += sizeof(std::string) + word.size();
    for (const auto& [name, value] : invocation.env)
      bytes += 2 * sizeof(std::string) + name.size() + value.size();
    reading_.spend(2 * bytes, resolved_.where.line);
  }

  void fault(const std::string& problem, std::string remedy) {
    reading_.defer(case_error(resolved_, problem, std::move(remedy)));
  }

  Layout layout_;
  PhaseKind phase_;
  const Case& resolved_;
  Reading& reading_;
  std::vector<Role> roles_;
  std::uint32_t node_ = 0, used_gpus_ = 0;
};

}  // namespace

Layout read_layout(const Block& settings) {
  Layout layout = Layout::multi_node;
  settings.choose("pd_worker_layout", layout,
                  {"multi_node", "single_node", "prefill_single_node", "decode_single_node", "packed_nodes"});
  return layout;
}

std::vector<Role> place_workers(std::span<const Pool> pools, Layout layout, PhaseKind phase,
                                const Case& resolved, Reading& reading) {
  Placer placer(layout, phase, resolved, reading);
  for (const Pool& pool : pools) placer.add(pool);
  return placer.take();
}

Port port_of(std::optional<std::uint16_t> given, std::uint32_t usual, std::uint32_t offset, bool built_in) {
  if (built_in) return {given, Port::Source::built_in};
  const std::uint32_t number = (given ? *given : usual) + offset;
  // Past the last port it is 0, which check_ports() refuses.
  return {static_cast<std::uint16_t>(number > 65535 ? 0 : number),
          given ? Port::Source::matrix : Port::Source::usual};
}

void check_ports(std::span<const Role> roles, const Case& resolved, Reading& reading) {
  std::map<std::pair<std::uint32_t, std::uint16_t>, const Role*> holders;
  for (const Role& role : roles) {
    for (const auto& [name, port] : role.ports) {
      if (!port.number) continue;
      const auto [holder, fresh] = holders.emplace(std::pair(role.node, *port.number), &role);
      if (*port.number == 0) {
        reading.defer(
            case_error(resolved, "needs a port above 65535 for " + role.id, "give it a lower 'port'"));
      } else if (!fresh) {
        reading.defer(case_error(
            resolved,
            fmt::format("gives port {} to both {} and {}", *port.number, holder->second->id, role.id),
            "set their 'port' keys further apart, and use ${PORT} in a command of your own"));
      }
    }
  }
}

}  // namespace wattmark::matrix
