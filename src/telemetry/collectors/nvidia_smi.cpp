#include <fmt/core.h>

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/timestamp.hpp"
#include "telemetry/collectors/collector.hpp"
#include "telemetry/collectors/tool_table.hpp"

namespace wattmark::collectors {
namespace {

// In the order of Reading.
constexpr std::array nvidia_smi_fields{"power.draw",        "temperature.gpu",
                                       "clocks.current.sm", "clocks.current.memory",
                                       "utilization.gpu",   "utilization.memory"};

class NvidiaSmi final : public Collector {
 public:
  NvidiaSmi() {
    bool gives_power = false;
    read_tool(query("index,uuid,pci.bus_id,name,mig.mode.current,power.draw"),
              ToolTable::reader("index", [&](const ToolTable& row) {
                devices_.push_back({.id = printable(row.text("index")),
                                    .uuid = printable(row.text("uuid")),
                                    .bus = bus_address(row.text("pci.bus_id")),
                                    .model = printable(row.text("name")),
                                    .partitioned = row.text("mig.mode.current") == "Enabled"});
                gives_power = gives_power || row.number("power.draw");
              }));
    if (!gives_power) throw Failure(devices_.empty() ? "it lists no GPU" : "no GPU gives its power");
  }

  std::string name() const override { return "nvidia-smi"; }

  void run(Feed& feed) override {
    std::string fields = "timestamp,index";
    for (const char* field : nvidia_smi_fields) fields += fmt::format(",{}", field);
    std::vector<std::string> loop = query(fields);
    const long long interval_ms = std::llround(to_ms(feed.interval()));
    const bool whole = interval_ms % 1000 == 0;
    loop.insert(loop.end(),
                {whole ? "-l" : "-lms", std::to_string(whole ? interval_ms / 1000 : interval_ms)});
    const LineVisitor reader = ToolTable::reader("index", [&](const ToolTable& row) { take(row, feed); });
    follow_tool(loop, reader, feed);
    // A round that it was printing when it was stopped is lost.
    read_tool(query(fields), reader, std::chrono::seconds(5));
  }

 private:
  static std::vector<std::string> query(const std::string& fields) {
    return {"nvidia-smi", "--query-gpu=" + fields, "--format=csv"};
  }

  void take(const ToolTable& row, Feed& feed) const {
    const auto device = device_with_id(row.text("index"));
    const auto at = parse_timestamp(row.text("timestamp"));
    if (!device || !at) return feed.report("it printed a row with an unknown GPU or time");
    Sample sample{.device = *device, .at = *at, .power_field = nvidia_smi_fields[power]};
    for (std::size_t i = 0; i < nvidia_smi_fields.size(); ++i)
      sample.values[i] = row.number(nvidia_smi_fields[i]);
    feed.add(sample);
  }
};

}  // namespace

std::shared_ptr<Collector> open_nvidia_smi() {
  return std::make_shared<NvidiaSmi>();
}

}  // namespace wattmark::collectors
