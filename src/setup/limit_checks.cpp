#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "net/connection.hpp"
#include "net/poller.hpp"
#include "setup/checks.hpp"
#include "setup/kernel_files.hpp"

namespace wattmark::setup {
namespace {

Finding descriptors_for(std::uint32_t concurrency) {
  // The store, logs, and an event loop for each of a few threads.
  const std::uint64_t needed = std::uint64_t{concurrency} + 64, limit = net::raise_open_file_limit();
  const std::string detail =
      fmt::format("{} open files allowed; concurrency {} needs {}", limit, concurrency, needed);
  if (limit >= needed) return {"descriptors", Status::ok, detail};
  return {
      "descriptors", Status::failed, detail,
      fmt::format("raise the hard limit: 'ulimit -Hn {0}' as root, nofile in /etc/security/limits.conf, or "
                  "--ulimit nofile={0} for a container",
                  needed)};
}

Finding ports_for(std::uint32_t concurrency) {
  std::int64_t first = 0, last = 0;
  if (!(std::istringstream(kernel_text("/proc/sys/net/ipv4/ip_local_port_range")) >> first >> last))
    return {"ports", Status::skipped, "the range of local ports cannot be read"};
  const std::int64_t ports = last - first + 1;
  const std::string detail =
      fmt::format("{} local ports, {} to {}; concurrency {} needs as many", ports, first, last, concurrency);
  // Each point opens new connections while the last one's still hold their ports.
  if (ports >= 2 * std::int64_t{concurrency}) return {"ports", Status::ok, detail};
  return {"ports", ports < concurrency ? Status::failed : Status::warning,
          detail + ", and twice that for one point after another",
          "widen the range with sysctl net.ipv4.ip_local_port_range='10000 65535', or lower the concurrency"};
}

Finding backlog_for(std::uint32_t concurrency) {
  const auto backlog = kernel_number("/proc/sys/net/core/somaxconn");
  if (!backlog) return {"backlog", Status::skipped, "net.core.somaxconn cannot be read"};
  const std::string detail = fmt::format("a server on this machine can queue {} new connections", *backlog);
  if (*backlog >= concurrency) return {"backlog", Status::ok, detail};
  return {"backlog", Status::warning, detail + "; one that is dropped is tried again a second later",
          fmt::format("sysctl net.core.somaxconn={}, or start the load with a ramp", concurrency)};
}

// In bytes, each with what sets it.
using MemoryBounds = std::vector<std::pair<double, const char*>>;

// A job's or container's limit may be set on any group above its own.
void add_cgroup_bounds(MemoryBounds& bounds) {
  const std::string groups = kernel_text("/proc/self/cgroup");
  for (const std::string_view line : split(groups, '\n')) {
    const bool unified = line.starts_with("0::");
    const std::size_t slash = line.find('/');
    if (slash == std::string_view::npos || (!unified && line.find(":memory:") == std::string_view::npos))
      continue;
    for (std::filesystem::path group = line.substr(slash);; group = group.parent_path()) {
      const auto bytes =
          kernel_number(unified ? "/sys/fs/cgroup" + group.string() + "/memory.max"
                                : "/sys/fs/cgroup/memory" + group.string() + "/memory.limit_in_bytes");
      if (bytes) bounds.emplace_back(static_cast<double>(*bytes), "allowed by the cgroup");
      if (!group.has_relative_path()) break;
    }
  }
}

Finding memory_for(std::uint32_t concurrency) {
  MemoryBounds bounds;
  std::istringstream meminfo(kernel_text("/proc/meminfo"));
  for (std::string word; meminfo >> word;) {
    if (double kib = 0; word == "MemAvailable:" && meminfo >> kib)
      bounds.emplace_back(kib * 1024, "available");
  }
  add_cgroup_bounds(bounds);
  for (const auto& [resource, name] :
       {std::pair{RLIMIT_AS, "allowed by ulimit -v"}, std::pair{RLIMIT_DATA, "allowed by ulimit -d"}}) {
    if (rlimit limit{}; ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      bounds.emplace_back(static_cast<double>(limit.rlim_cur), name);
  }
  if (bounds.empty()) return {"memory", Status::skipped, "/proc/meminfo cannot be read"};

  const auto [bytes, cause] = *std::ranges::min_element(bounds, {}, &MemoryBounds::value_type::first);
  constexpr double least_bytes = 64 * 0x1p20, base_bytes = 256 * 0x1p20, connection_bytes = 64 * 0x1p10;
  const double advised = base_bytes + connection_bytes * concurrency;
  const std::string detail = fmt::format("{} {}; keep {} for the client, beside the server's",
                                         binary_size(bytes), cause, binary_size(advised));
  if (bytes >= advised) return {"memory", Status::ok, detail};
  return {"memory", bytes < least_bytes ? Status::failed : Status::warning, detail,
          "free some, raise the limit (Slurm's --mem, Docker's --memory), or lower the concurrency"};
}

Finding io_uring_use() {
  if (net::make_fastest_poller()->name() == "io_uring")
    return {"io_uring", Status::ok, "sockets are read with io_uring"};
  const auto slower = [](const char* cause, const char* remedy) {
    return Finding{
        "io_uring", Status::warning,
        fmt::format("{}, so sockets are read with epoll, which takes more CPU for each stream", cause),
        fmt::format("nothing, unless a run is client-bound; then {}, or add client threads", remedy)};
  };
  const char* asked = std::getenv("WATTMARK_IO");
  if (asked != nullptr && std::string_view(asked) == "epoll")
    return slower("WATTMARK_IO is epoll", "unset it");
  if (kernel_number("/proc/sys/kernel/io_uring_disabled") > 0)
    return slower("io_uring is switched off", "set sysctl kernel.io_uring_disabled=0");
  return slower("io_uring is forbidden here, or the kernel is older than 6.1",
                "allow it in the container's seccomp profile or use a newer kernel");
}

}  // namespace

void check_limits(const Needs& needs, const Tell& tell) {
  tell(descriptors_for(needs.concurrency));
  tell(ports_for(needs.concurrency));
  tell(backlog_for(needs.concurrency));
  tell(memory_for(needs.concurrency));
  tell(io_uring_use());
}

}  // namespace wattmark::setup
