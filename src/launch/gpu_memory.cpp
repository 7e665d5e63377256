#include "launch/gpu_memory.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "launch/process.hpp"

namespace wattmark::launch {
namespace {

using MebibytesByGpu = std::map<std::string, double>;

void add_nvidia_use(const std::string& nvidia_smi, MebibytesByGpu& used) {
  const Answer answer = ask({nvidia_smi, "--query-gpu=index,memory.used", "--format=csv,noheader,nounits"},
                            std::chrono::seconds(10));
  for_each_line(answer.output, [&](std::string_view line, std::size_t) {
    const auto fields = split(line, ',');
    const auto mebibytes = parse_double(trimmed(fields.back()));
    if (fields.size() == 2 && mebibytes) used["GPU " + printable(fields.front())] = *mebibytes;
  });
}

void add_amd_use(const std::string& drm_folder, MebibytesByGpu& used) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(drm_folder, absent)) {
    const std::string name = entry.path().filename();
    double bytes = 0;
    if (name.starts_with("card") && std::ifstream(entry.path() / "device/mem_info_vram_used") >> bytes) {
      used["GPU " + name] = bytes / mebibyte;
    }
  }
}

}  // namespace

std::vector<std::string> held_gpu_memory(const std::string& nvidia_smi, const std::string& drm_folder) {
  MebibytesByGpu used;
  add_nvidia_use(nvidia_smi, used);
  add_amd_use(drm_folder, used);
  std::vector<std::string> held;
  for (const auto& [gpu, mebibytes] : used) {
    if (mebibytes >= 1024)
      held.push_back(fmt::format("{} already has {:.1f} GiB of memory in use", gpu, mebibytes / 1024));
  }
  return held;
}

}  // namespace wattmark::launch
