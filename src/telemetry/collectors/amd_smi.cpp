#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "telemetry/collectors/collector.hpp"
#include "telemetry/collectors/tool_table.hpp"

namespace wattmark::collectors {
namespace {

class AmdSmi final : public Collector {
 public:
  AmdSmi() {
    bool gives_power = false;
    read_tool(metric_command({}), ToolTable::reader("gpu", [&](const ToolTable& row) {
                devices_.push_back({.id = printable(row.text("gpu"))});
                gives_power = gives_power || readings_of(row).values[power];
              }));
    if (!gives_power) throw Failure(devices_.empty() ? "it lists no GPU" : "no GPU gives its power");
    ask_if_possible({"amd-smi", "list", "--csv"}, [&](const ToolTable& row) {
      const auto device = device_with_id(row.text("gpu"));
      if (!device) return;
      devices_[*device].uuid = printable(row.text(first_filled(row, {"gpu_uuid", "uuid"})));
      devices_[*device].bus = bus_address(row.text(first_filled(row, {"gpu_bdf", "bdf"})));
    });
    keep_each_card_once();
  }

  std::string name() const override { return "amd-smi"; }
  Vendor vendor() const override { return Vendor::amd; }

  void run(Feed& feed) override {
    const auto whole_seconds =
        std::max<long>(1, std::chrono::floor<std::chrono::seconds>(feed.interval()).count());
    follow_tool(metric_command({"-w", std::to_string(whole_seconds)}),
                ToolTable::reader("gpu", [&](const ToolTable& row) { take(row, feed); }), feed);
  }

  telemetry::Counters read_counters() const override {
    telemetry::Counters counters;
    ask_if_possible({"amd-smi", "metric", "-E", "--csv"}, [&](const ToolTable& row) {
      const auto joules = row.number("total_energy_consumption");
      if (joules && device_with_id(row.text("gpu"))) counters[printable(row.text("gpu"))] = *joules;
    });
    return counters;
  }

 private:
  // Each partition is listed as a GPU, and some releases give each the whole card's power.
  void keep_each_card_once() {
    std::set<std::string> cards;
    std::erase_if(devices_, [&](const Device& device) {
      const bool again = is_partitioned_amd_card(device.bus) &&
                         !cards.insert(device.bus.substr(0, device.bus.find('.'))).second;
      if (again) further_partitions_.insert(device.id);
      return again;
    });
  }

  // Columns differ from one release and card to another.
  static std::string_view first_filled(const ToolTable& row,
                                       std::initializer_list<std::string_view> columns) {
    const auto* found = std::ranges::find_if(columns, [&](auto column) { return !row.text(column).empty(); });
    return found == columns.end() ? *columns.begin() : *found;
  }

  static std::vector<std::string> metric_command(const std::vector<std::string>& more) {
    std::vector<std::string> argv{"amd-smi", "metric", "-p", "-c", "-t", "-u"};
    argv.insert(argv.end(), more.begin(), more.end());
    argv.emplace_back("--csv");
    return argv;
  }

  // Power can be recorded without the answer, whose absence shows where it is needed.
  static bool ask_if_possible(const std::vector<std::string>& argv,
                              std::function<void(const ToolTable&)> visit) {
    try {
      read_tool(argv, ToolTable::reader("gpu", std::move(visit)));
      return true;
    } catch (const Failure&) {
      return false;
    }
  }

  static Sample readings_of(const ToolTable& row) {
    Sample sample;
    auto& values = sample.values;
    // MI300 and later have only the current socket power, and earlier cards only the average.
    const std::string_view field =
        first_filled(row, {"socket_power", "current_socket_power", "average_socket_power", "current_power"});
    values[power] = row.number(field);
    if (values[power]) sample.power_field = field;
    values[temperature] = row.number(first_filled(row, {"hotspot", "edge"}));
    // The last name here, and for the power, is ROCm 6.0's.
    values[sm_clock] = row.number(first_filled(row, {"gfx_0_clk", "cur_clk"}));
    values[memory_clock] = row.number(first_filled(row, {"mem_0_clk", "mem_cur_clk"}));
    values[busy] = row.number(first_filled(row, {"gfx_activity", "gfx_usage"}));
    values[memory_busy] = row.number(first_filled(row, {"umc_activity", "mem_usage"}));
    return sample;
  }

  void take(const ToolTable& row, Feed& feed) const {
    if (further_partitions_.contains(row.text("gpu"))) return;
    const auto device = device_with_id(row.text("gpu"));
    if (!device) return feed.report("it printed a row with an unknown GPU");
    Sample sample = readings_of(row);
    sample.device = *device;
    // Its stamp is cut to the second. The row's arrival says where in that second it lies.
    sample.at = wall_now();
    if (const auto second = parse_integer(row.text("timestamp")); second > 0 && second < (1LL << 32))
      sample.at =
          std::min(sample.at, WallTime(std::chrono::seconds(*second) + std::chrono::milliseconds(999)));
    feed.add(sample);
  }

  std::set<std::string, std::less<>> further_partitions_;
};

}  // namespace

std::shared_ptr<Collector> open_amd_smi() {
  return std::make_shared<AmdSmi>();
}

}  // namespace wattmark::collectors
