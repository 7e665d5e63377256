#include "cli/pdu_flags.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "base/timestamp.hpp"

namespace wattmark::cli {

void PduFlags::add_to(Command& command, const std::string& from_help) {
  command.texts("--meter", files, "FILE.csv",
                "Readings of a wall meter or PDU that feeds just these hosts; several files are added up");
  command.choice<power::MeterBoundary>(
      "--meter-sees", boundary,
      {{"ac", power::MeterBoundary::ac}, {"facility", power::MeterBoundary::facility}},
      "ac: the hosts alone, as a PDU does. facility: their cooling too");
  command.text("--meter-time-zone", options.time_zone, "ZONE",
               "Of stamps that name none: UTC, +08:00 or Asia/Tokyo");
  command.choice<telemetry::DateOrder>(
      "--meter-dates", options.date_order,
      {{"dmy", telemetry::DateOrder::day_first}, {"mdy", telemetry::DateOrder::month_first}},
      "The order of a date such as 03/04/2026");
  command.choice<std::string>(
      "--meter-unit", options.unit,
      {{"w", "W"}, {"kw", "kW"}, {"mw", "MW"}, {"wh", "Wh"}, {"kwh", "kWh"}, {"mwh", "MWh"}},
      "If the file gives none; m is mega, and energy is a running total");
  command.texts("--meter-column", options.columns, "GLOB", "A column to add up; may be repeated");
  command.texts("--meter-feed", options.feeds, "GLOB",
                "A feed to add up, where each has its own rows; may be repeated");
  command.text("--meter-time-column", options.time_column, "NAME", "The column of times");
  command.text("--meter-feed-column", options.feed_column, "NAME", "The column of feed names");
  const auto add_time = [&](const std::string& name, std::optional<WallTime>& time, const std::string& help) {
    command.option(name, "TIME", help, [name, &time](const std::string& given) {
      time = parse_timestamp(given);
      if (time) return;
      throw InputError(fmt::format("{} cannot be '{}'", name, printable(given, 40)),
                       "write it as 2026-03-01T12:00:00+01:00");
    });
  };
  add_time("--meter-from", from, from_help + "; UTC unless it has an offset");
  add_time("--meter-to", to, "And where it ends (default: the whole file)");
}

void PduFlags::require_files() const {
  const bool others = !options.columns.empty() || !options.feeds.empty() || !options.time_column.empty() ||
                      !options.feed_column.empty() || !options.unit.empty() || !options.time_zone.empty() ||
                      options.date_order != telemetry::DateOrder::unknown || from || to ||
                      boundary != power::MeterBoundary::ac;
  if (others && files.empty())
    throw InputError("the --meter-* flags need --meter", "give the meter's CSV file");
}

telemetry::Window PduFlags::window_in(const power::MeterLog& log) const {
  const telemetry::Window whole = window_of(log);
  return {from.value_or(whole.start), to.value_or(whole.end)};
}

}  // namespace wattmark::cli
