#include "telemetry/log_columns.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "telemetry/log_values.hpp"

namespace wattmark::telemetry {
namespace {

// Beside wattmark's own names: those of nvidia-smi, amd-smi, rocm-smi, dcgmi and bundles. Best first.
constexpr std::array<std::string_view, slot::count> reading_spellings = {
    "",
    "temperature.gpu|hotspot|edge|temperature (sensor junction)|temperature (sensor "
    "edge)|tmptr|temperature|temp",
    "clocks.current.sm|clocks.sm|gfx_0_clk|cur_clk|smclk",
    "clocks.current.memory|clocks.mem|mem_0_clk|mem_cur_clk|mmclk",
    "utilization.gpu|gfx_activity|gfx_usage|gpu use|gputl|gpu_util_pct",
    "utilization.memory|umc_activity|mcutl",
    "total_energy_consumption|totec"};

bool holds_any(std::string_view name, std::string_view words) {
  return std::ranges::any_of(split(words, '|'),
                             [&](std::string_view word) { return name.find(word) != name.npos; });
}

bool is_one_of(std::string_view name, std::string_view words) {
  return std::ranges::any_of(split(words, '|'), [&](std::string_view word) { return name == word; });
}

bool names_power(const ColumnName& column) {
  return holds_any(column.name, "power") &&
         !holds_any(column.name,
                    "limit|cap|max|min|management|field|state|profile|reason|violation|throttl|smoothing") &&
         // A superchip's or a baseboard's, which each of its GPUs repeats.
         !holds_any(column.name, "module.power|ubb_power") && column_scale(column, slot::power);
}

template <class Test>
std::optional<std::size_t> first_named(const std::vector<ColumnName>& names, const Test& test) {
  const auto found = std::ranges::find_if(names, test, &ColumnName::name);
  if (found == names.end()) return std::nullopt;
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace

ColumnName::ColumnName(std::string_view cell) {
  const auto open = cell.ends_with(']') ? cell.rfind('[') : cell.ends_with(')') ? cell.rfind('(') : cell.npos;
  if (open != cell.npos) unit = lowered(trimmed(cell.substr(open + 1, cell.size() - open - 2)));
  cell = cell.substr(0, open);
  if (cell.starts_with('#')) cell.remove_prefix(1);
  name = lowered(trimmed(cell));
}

bool names_gpu(std::string_view name) {
  for (const std::string_view start : {"index", "gpu", "card", "device"}) {
    if (!name.starts_with(start)) continue;
    name.remove_prefix(start.size());
    if (name.find_first_of("_-. ") == 0) name.remove_prefix(1);
    return name.empty() || name == "id" || name == "index";
  }
  return false;
}

std::optional<double> column_scale(const ColumnName& column, std::size_t reading) {
  if (const auto scale = unit_scale(reading, column.unit)) return scale;
  if (is_one_of(column.unit, "%|s|ms|us|ns|v|mv|a|j|mj|wh|kwh|mib")) return std::nullopt;
  return unit_scale(reading, column.name.substr(column.name.find_last_of("_. ") + 1)).value_or(1);
}

Columns guess_columns(const std::vector<ColumnName>& names) {
  Columns columns;
  const auto containing = [&](std::string_view words) {
    return first_named(names, [&](const std::string& name) { return holds_any(name, words); });
  };
  const auto named = [&](std::string_view words) {
    return first_named(names, [&](const std::string& name) { return is_one_of(name, words); });
  };
  columns.time = containing("time");
  if (!columns.time) columns.time = named("date|ts|epoch");
  auto& labels = columns.labels;
  labels[label::host] = named("hostname|host");
  labels[label::uuid] = containing("uuid");
  labels[label::bus] = containing("bus_id|bus id|busid|pci bus|pci_bus|bdf");
  if (!labels[label::bus]) labels[label::bus] = named("bus|pci.bus");
  labels[label::field] = named("power_field");
  if (labels[label::field]) {  // In another tool's log these words may mean anything.
    labels[label::kind] = named("kind");
    labels[label::collector] = named("collector");
  }
  labels[label::role] = named("role");
  labels[label::gpu] = first_named(names, names_gpu);
  if (!labels[label::gpu])
    labels[label::gpu] = labels[label::uuid] ? labels[label::uuid] : labels[label::bus];

  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i != columns.time && names_power(names[i])) {
      columns.readings[slot::power].push_back({i, column_scale(names[i], slot::power).value_or(1)});
    }
  }
  for (std::size_t reading = slot::power + 1; reading < slot::count; ++reading) {
    std::vector<std::string_view> spellings = split(reading_spellings[reading], '|');
    spellings.emplace_back(reading_names[reading]);
    for (const std::string_view spelling : spellings) {
      const auto index = first_named(names, [&](const std::string& name) { return name == spelling; });
      if (const auto scale = index ? column_scale(names[*index], reading) : std::nullopt) {
        columns.readings[reading].push_back({*index, *scale});
      }
    }
  }
  return columns;
}

std::string guess_collector(const std::vector<ColumnName>& names) {
  for (const ColumnName& column : names) {
    if (column.name.starts_with("power.draw")) return "nvidia-smi";
    if (column.name.ends_with("socket_power")) return "amd-smi";
    if (column.name == "device" || column.name.ends_with("graphics package power")) return "rocm-smi";
  }
  return "csv";
}

}  // namespace wattmark::telemetry
