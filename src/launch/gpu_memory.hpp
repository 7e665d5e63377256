#pragma once

#include <string>
#include <vector>

namespace wattmark::launch {

// A sentence for each GPU of this machine that has a gibibyte or more in use; less is a desktop or the
// driver. Asks `nvidia_smi`, and reads AMD's cards under `drm_folder`. What cannot be asked is passed over.
std::vector<std::string> held_gpu_memory(const std::string& nvidia_smi = "nvidia-smi",
                                         const std::string& drm_folder = "/sys/class/drm");

}  // namespace wattmark::launch
