// Stands in for NVIDIA's library. GPU N is the folder $STAND_IN_GPUS/N, or on a Slurm node
// $STAND_IN_GPUS/NODE/N, with a file for each answer. A missing file is "not supported", and "error N" is
// that status.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

constexpr int not_supported = 3, no_permission = 4, driver_not_loaded = 9, version_mismatch = 25;

std::deque<std::string> gpu_folders;

template <class T>
int answer(void* gpu, const char* name, T* value) {
  std::ifstream file(*static_cast<std::string*>(gpu) + "/" + name);
  if (std::string word; file.peek() == 'e' && file >> word) {
    int status = 0;
    file >> status;
    return status;
  }
  return file >> *value ? 0 : not_supported;
}

int answer_text(void* gpu, const char* name, char* out, unsigned size) {
  std::string text;
  const int status = answer(gpu, name, &text);
  std::snprintf(out, size, "%s", text.c_str());
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() {
  const char* root = std::getenv("STAND_IN_GPUS");
  const char* node = std::getenv("SLURMD_NODENAME");
  if (root == nullptr) return driver_not_loaded;
  const std::string folder = std::string(root) + "/" + (node != nullptr ? node : "") + "/";
  gpu_folders.clear();
  while (std::filesystem::exists(folder + std::to_string(gpu_folders.size())))
    gpu_folders.push_back(folder + std::to_string(gpu_folders.size()));
  return gpu_folders.empty() ? driver_not_loaded : 0;
}

const char* nvmlErrorString(int status) {
  return status == driver_not_loaded ? "Driver Not Loaded"
         : status == not_supported   ? "Not Supported"
                                     : "GPU is lost";
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = static_cast<unsigned>(gpu_folders.size());
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** gpu) {
  *gpu = &gpu_folders.at(index);
  return std::filesystem::exists(gpu_folders[index] + "/denied") ? no_permission : 0;
}

int nvmlDeviceGetUUID(void* gpu, char* uuid, unsigned size) {
  return answer_text(gpu, "uuid", uuid, size);
}

int nvmlDeviceGetName(void* gpu, char* name, unsigned size) {
  return answer_text(gpu, "model", name, size);
}

// The long bus id follows a short one of 16 bytes and five numbers.
int nvmlDeviceGetPciInfo_v3(void* gpu, char* info) {
  return answer_text(gpu, "bus", info + 36, 32);
}

// Each call adds a byte to `reads`, for a test to wait on.
int nvmlDeviceGetPowerUsage(void* gpu, unsigned* milliwatts) {
  const int status = answer(gpu, "power_mw", milliwatts);
  std::ofstream(*static_cast<std::string*>(gpu) + "/reads", std::ios::app) << '.';
  return status;
}

// It rises at `counter_mw`, whatever the power says.
int nvmlDeviceGetTotalEnergyConsumption(void* gpu, unsigned long long* millijoules) {
  double milliwatts = 0;
  const int status = answer(gpu, "counter_mw", &milliwatts);
  const std::chrono::duration<double> uptime = std::chrono::steady_clock::now().time_since_epoch();
  *millijoules = static_cast<unsigned long long>(milliwatts * uptime.count());
  return status;
}

int nvmlDeviceGetTemperature(void* gpu, int /*sensor*/, unsigned* celsius) {
  return answer(gpu, "celsius", celsius);
}

// A version, which is the size and 1, the sensor, and the answer.
int nvmlDeviceGetTemperatureV(void* gpu, unsigned* fields) {
  return fields[0] == 0x0100000C && fields[1] == 0 ? answer(gpu, "versioned_celsius", fields + 2)
                                                   : version_mismatch;
}

int nvmlDeviceGetMigMode(void* gpu, unsigned* current, unsigned* pending) {
  answer(gpu, "pending_mig", pending);
  return answer(gpu, "mig", current);
}

int nvmlDeviceGetClockInfo(void* gpu, int clock, unsigned* mhz) {
  return answer(gpu, clock == 1 ? "sm_mhz" : clock == 2 ? "memory_mhz" : "other_mhz", mhz);
}

int nvmlDeviceGetUtilizationRates(void* gpu, unsigned* rates) {
  answer(gpu, "memory_busy", rates + 1);
  return answer(gpu, "busy", rates);
}
}
// NOLINTEND(readability-identifier-naming)
