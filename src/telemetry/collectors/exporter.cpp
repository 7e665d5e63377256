#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/prometheus.hpp"
#include "base/text.hpp"
#include "net/fetch.hpp"
#include "telemetry/collectors/collector.hpp"
#include "telemetry/collectors/feed.hpp"

namespace wattmark::collectors {
namespace {

struct ExportedMetric {
  std::string_view name;
  Reading reading;
  double per_unit = 1;  // How many of its units make one of ours.
};

// Of two for one reading, the earlier is preferred.
constexpr std::array<ExportedMetric, 22> exported_metrics{{
    {"DCGM_FI_DEV_POWER_USAGE", power},
    {"DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", energy_counter, 1e3},
    {"DCGM_FI_DEV_GPU_TEMP", temperature},
    {"DCGM_FI_DEV_SM_CLOCK", sm_clock},
    {"DCGM_FI_DEV_MEM_CLOCK", memory_clock},
    {"DCGM_FI_DEV_GPU_UTIL", busy},
    {"DCGM_FI_DEV_MEM_COPY_UTIL", memory_busy},
    // From version 4.9 of DCGM's exporter.
    {"DCGM_FI_DEV_BOARD_POWER_WATTS", power},
    {"DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL", energy_counter},
    {"DCGM_FI_DEV_GPU_TEMP_CELSIUS", temperature},
    {"DCGM_FI_DEV_SM_CLOCK_HERTZ", sm_clock, 1e6},
    {"DCGM_FI_DEV_MEMORY_CLOCK_HERTZ", memory_clock, 1e6},
    {"DCGM_FI_DEV_GPU_UTIL_RATIO", busy, 1e-2},
    {"DCGM_FI_DEV_MEMORY_UTIL_RATIO", memory_busy, 1e-2},
    {"gpu_power_usage", power},
    {"gpu_package_power", power},
    {"gpu_average_package_power", power},
    {"gpu_energy_consumed", energy_counter, 1e6},
    {"gpu_junction_temperature", temperature},
    {"gpu_edge_temperature", temperature},
    {"gpu_gfx_activity", busy},
    {"gpu_umc_activity", memory_busy},
}};

std::string first_label(std::string_view labels, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (const auto value = prometheus::label_value(labels, name)) return printable(*value);
  }
  return {};
}

// One GPU's lines of a page. Each MIG instance repeats its card's power, which counts once.
struct ExportedGpu {
  std::string labels;
  std::array<std::optional<double>, exported_metrics.size()> values;

  std::string uuid() const { return first_label(labels, {"UUID", "gpu_uuid", "GPU_UUID"}); }

  Sample sample() const {
    Sample sample;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const ExportedMetric& metric = exported_metrics[i];
      auto& chosen = sample.values[metric.reading];
      // Older AMD exporters publish 0 for a field that the card lacks.
      if (!values[i] || (chosen && (*chosen != 0 || *values[i] == 0))) continue;
      chosen = *values[i] / metric.per_unit;
      if (metric.reading == power) sample.power_field = metric.name;
    }
    return sample;
  }
};

class Exporter final : public PolledCollector {
 public:
  explicit Exporter(const std::string& url) : route_(net::parse_url(url)) {
    const net::Url& parts = route_.url();
    request_.target = (parts.path.size() > 1 ? parts.path : "/metrics") + parts.query;
    bool gives_power = false;
    for (const auto& [id, gpu] : scrape(StopFlag(false))) {
      devices_.push_back({.id = id,
                          .uuid = gpu.uuid(),
                          .bus = bus_address(first_label(gpu.labels, {"pci_bus_id"})),
                          .model = first_label(gpu.labels, {"modelName", "card_model"})});
      const Sample sample = gpu.sample();
      gives_power = gives_power || sample.values[power];
      if (sample.power_field.starts_with("gpu_")) vendor_ = Vendor::amd;
    }
    if (!gives_power)
      throw Failure(
          parts.text() +
          " has none of DCGM_FI_DEV_BOARD_POWER_WATTS, DCGM_FI_DEV_POWER_USAGE and gpu_power_usage");
    std::ranges::stable_sort(devices_, {}, [](const Device& device) { return device.id.size(); });
  }

  std::string name() const override { return vendor_ == Vendor::amd ? "amd-exporter" : "dcgm-exporter"; }
  Vendor vendor() const override { return vendor_; }
  bool shares_our_view() const override { return false; }

 private:
  std::map<std::string, ExportedGpu> scrape(const StopFlag& stop) const {
    const net::HttpResponse response = net::fetch(route_, request_, std::chrono::seconds(2), stop);
    if (response.status != 200)
      throw Failure(fmt::format("{} answered HTTP {}", route_.url().text(), response.status));
    std::map<std::string, ExportedGpu> gpus;
    std::set<std::string> hosts;
    for (const prometheus::Sample& line : prometheus::read(response.body).samples) {
      // AMD's packages configure this prefix.
      const std::string_view name = line.name.substr(line.name.starts_with("amd_") ? 4 : 0);
      const auto* metric = std::ranges::find(exported_metrics, name, &ExportedMetric::name);
      if (metric == exported_metrics.end()) continue;
      const std::string id = first_label(line.labels, {"gpu", "gpu_id"});
      // A partitioned AMD card's power is on its first partition. The others give 0.
      if (id.empty() || parse_integer(first_label(line.labels, {"gpu_partition_id"})) > 0) continue;
      hosts.insert(first_label(line.labels, {"Hostname", "hostname"}));
      ExportedGpu& gpu = gpus[id];
      if (gpu.labels.empty()) gpu.labels = line.labels;
      gpu.values[static_cast<std::size_t>(metric - exported_metrics.begin())] = line.value;
    }
    if (hosts.size() > 1)
      throw Failure(route_.url().text() + " covers several hosts; give one host's exporter");
    return gpus;
  }

  void poll(Feed& feed) override {
    const auto gpus = scrape(feed.stopped());
    const WallTime at = wall_now();
    for (const auto& [id, gpu] : gpus) {
      const auto device = device_with_id(id);
      // A load balancer may lead to another host's exporter each time.
      if (!device || devices_[*device].uuid != gpu.uuid()) {
        feed.report(fmt::format("its GPU {} is not the one that it had at first", id));
        continue;
      }
      Sample sample = gpu.sample();
      sample.device = *device;
      sample.at = at;
      feed.add(sample);
    }
  }

  net::Route route_;
  net::HttpRequest request_;
  Vendor vendor_ = Vendor::nvidia;
};

}  // namespace

std::shared_ptr<Collector> open_exporter(const std::string& url) {
  return std::make_shared<Exporter>(url);
}

}  // namespace wattmark::collectors
