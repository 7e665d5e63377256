#include "launch/node_commands.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/text.hpp"
#include "matrix/shell.hpp"

namespace wattmark::launch {
namespace {

using matrix::Cluster;
using matrix::ContainerRuntime;
using matrix::GpuVendor;
using Arguments = std::vector<std::string>;

void extend(Arguments& argv, std::initializer_list<std::string> more) {
  argv.insert(argv.end(), more);
}

bool is_shell_name(std::string_view name) {
  return std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

std::string eval_of_script() {
  return fmt::format("eval \"${}\"", script_variable);
}

GpuVendor vendor_of(const Cluster& cluster, const NodeFacts& node) {
  return cluster.gpu_vendor != GpuVendor::unknown ? cluster.gpu_vendor : node.gpu_vendor;
}

// Each as "OUTSIDE:INSIDE", and any options after that.
Arguments mounts_of(const Cluster& cluster, const NodeFacts& node) {
  Arguments mounts = cluster.mounts;
  mounts.push_back(node.job_folder);
  for (std::string& mount : mounts) {
    if (mount.find(':') == std::string::npos) mount += ":" + mount;
  }
  return mounts;
}

// Enroot writes "nvcr.io#nvidia/x" for what Docker calls "nvcr.io/nvidia/x".
std::string docker_image(std::string image) {
  std::ranges::replace(image, '#', '/');
  return image;
}

std::string pyxis_image(const Cluster& cluster) {
  std::string image = cluster.image;
  if (is_image_file(cluster)) return std::filesystem::absolute(image);
  const auto slash = image.find('/');
  if (slash != std::string::npos && image.find_first_of(".:") < slash &&
      image.find('#') == std::string::npos && image.find("://") == std::string::npos) {
    image[slash] = '#';
  }
  return image;
}

// `docker exec` passes no signal on, so a watcher inside turns the end of stdin into one.
Arguments docker_exec(const NodeFacts& node) {
  return {"docker",
          "exec",
          "--interactive",
          "--env",
          script_variable,
          container_name(node),
          "/bin/sh",
          "-c",
          "exec 3<&0 </dev/null; (read -r _ <&3; kill -s TERM -- -$$) >/dev/null 2>&1 & exec 3<&-; " +
              eval_of_script()};
}

Arguments apptainer_exec(const Cluster& cluster, const NodeFacts& node) {
  // Without --no-eval, Apptainer has a shell expand the variables that it passes in.
  Arguments argv{"apptainer", "exec", "--cleanenv", "--no-eval"};
  const GpuVendor vendor = vendor_of(cluster, node);
  if (vendor != GpuVendor::unknown) argv.emplace_back(vendor == GpuVendor::amd ? "--rocm" : "--nv");
  for (const std::string& mount : mounts_of(cluster, node)) extend(argv, {"--bind", mount});
  const bool as_given = is_image_file(cluster) || cluster.image.find("://") != std::string::npos;
  extend(argv, {as_given ? cluster.image : "docker://" + docker_image(cluster.image), "/bin/sh", "-c",
                eval_of_script()});
  return argv;
}

// Enroot pulls an image with the step's variables, so these go in, and are unset before the server starts.
Arguments pyxis_step(const Cluster& cluster, const NodeFacts& node) {
  const Arguments for_enroot{"ENROOT_CONFIG_PATH", "XDG_CONFIG_HOME", "http_proxy", "https_proxy",
                             "HTTPS_PROXY",        "all_proxy",       "no_proxy",   "NO_PROXY"};
  return {"srun",
          "--overlap",
          "--nodes=1",
          "--ntasks=1",
          "--nodelist=" + node.name,
          "--cpu-bind=none",
          fmt::format("--export={},{}", script_variable, joined(for_enroot, ",")),
          "--container-image=" + pyxis_image(cluster),
          "--container-mounts=" + joined(mounts_of(cluster, node), ","),
          "--container-writable",
          "--no-container-mount-home",
          "--no-container-entrypoint",
          "/bin/sh",
          "-c",
          fmt::format("unset {}; {}", joined(for_enroot, " "), eval_of_script())};
}

}  // namespace

bool is_contained(const Cluster& cluster, const matrix::Role& role, const matrix::Host& host) {
  return cluster.container != ContainerRuntime::none && role.invocation.argv.front() != host.wattmark_program;
}

std::string role_script(const matrix::Invocation& invocation, const std::string& cache_folder) {
  Arguments folders{"mkdir", "-p"}, command{"exec"};
  const auto names_cache = [&](const std::string& text) {
    return text.find(cache_folder) != std::string::npos;
  };
  if (std::ranges::any_of(invocation.argv, names_cache) ||
      std::ranges::any_of(invocation.env, names_cache, &matrix::Variables::value_type::second)) {
    folders.push_back(cache_folder);
  }
  std::string exports;
  for (const auto& [name, value] : invocation.env) {
    if (value.starts_with(cache_folder + "/")) folders.push_back(value);
    if (is_shell_name(name)) {
      exports += fmt::format("export {}={}\n", name, matrix::shell_word(value));
    } else {
      if (command.size() == 1) extend(command, {"env", "--"});
      command.push_back(fmt::format("{}={}", name, value));
    }
  }
  command.insert(command.end(), invocation.argv.begin(), invocation.argv.end());
  return fmt::format("unset {}\n{}{}{}\n", script_variable,
                     folders.size() > 2 ? matrix::shell_command(folders) + "\n" : "", exports,
                     matrix::shell_command(command));
}

matrix::Invocation script_runner(const Cluster& cluster, bool contained, const NodeFacts& node,
                                 const std::string& script) {
  switch (contained ? cluster.container : ContainerRuntime::none) {
    case ContainerRuntime::docker:
      return {docker_exec(node), {{script_variable, script}}};
    case ContainerRuntime::apptainer:
      return {apptainer_exec(cluster, node), {{fmt::format("APPTAINERENV_{}", script_variable), script}}};
    case ContainerRuntime::pyxis:
      return {pyxis_step(cluster, node), {{script_variable, script}}};
    case ContainerRuntime::none:
      break;
  }
  return {{"/bin/sh", "-c", eval_of_script()}, {{script_variable, script}}};
}

std::string container_name(const NodeFacts& node) {
  return fmt::format("wattmark-{}-{}-rank-{}", std::filesystem::path(node.job_folder).filename().string(),
                     name_of(node.phase), node.rank);
}

Arguments docker_run(const Cluster& cluster, const NodeFacts& node) {
  Arguments argv{"docker",
                 "run",
                 "--rm",
                 "--interactive",
                 "--init",
                 "--name",
                 container_name(node),
                 "--network",
                 "host",
                 "--ipc",
                 "host",
                 "--cap-add",
                 "IPC_LOCK",
                 "--cap-add",
                 "NET_ADMIN",
                 "--ulimit",
                 "memlock=-1:-1",
                 "--shm-size",
                 "128G"};
  const GpuVendor vendor = vendor_of(cluster, node);
  if (vendor == GpuVendor::amd) extend(argv, {"--device", "/dev/kfd", "--device", "/dev/dri"});
  if (vendor == GpuVendor::nvidia) extend(argv, {"--gpus", "all"});
  if (node.infiniband) extend(argv, {"--device", "/dev/infiniband"});
  if (node.offline) extend(argv, {"--pull", "never"});
  for (const std::string& mount : mounts_of(cluster, node)) extend(argv, {"--volume", mount});
  extend(argv, {"--entrypoint", "/bin/sh", "--", docker_image(cluster.image), "-c",
                fmt::format("echo {}; read -r _", container_ready_line)});
  return argv;
}

bool is_image_file(const Cluster& cluster) {
  const std::string& image = cluster.image;
  return cluster.container != ContainerRuntime::docker && image.find("://") == std::string::npos &&
         (image.starts_with('/') || image.starts_with('.') || image.ends_with(".sif") ||
          image.ends_with(".sqsh"));
}

}  // namespace wattmark::launch
