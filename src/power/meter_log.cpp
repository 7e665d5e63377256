#include "power/meter_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/csv.hpp"
#include "base/name_glob.hpp"
#include "base/text.hpp"
#include "power/meter_names.hpp"
#include "power/meter_times.hpp"

namespace wattmark::power {
namespace {

constexpr double max_meter_reading = 1e13;

struct MeterLayout {
  std::vector<std::size_t> time, feed, readings;
  std::optional<std::size_t> unit;
};

struct MeterReading {
  std::size_t row;
  double value;  // In the channel's unit.
};

// One column of one feed.
struct MeterChannel {
  std::string feed, column;
  std::optional<MeterUnit> unit;
  std::vector<MeterReading> readings;
};

bool is_time_column(std::string_view title, const MeterOptions& options) {
  return options.time_column.empty() ? names_a_time(title) : equal_ignoring_case(title, options.time_column);
}

bool is_reading_column(std::string_view title, const MeterOptions& options) {
  if (is_time_column(title, options)) return false;
  return options.columns.empty() ? names_a_reading(title)
                                 : matches_a_glob(options.columns, std::string(title));
}

MeterLayout layout_of(const csv::Reader& reader, const MeterOptions& options) {
  const std::vector<std::string>& titles = reader.header();
  MeterLayout layout{.unit = reader.column("unit") ? reader.column("unit") : reader.column("units")};
  for (std::size_t i = 0; i < titles.size(); ++i) {
    if (is_time_column(titles[i], options)) {
      layout.time.push_back(i);
    } else if (is_reading_column(titles[i], options)) {
      layout.readings.push_back(i);
    } else if (options.feed_column.empty() ? names_a_feed(titles[i]) && !names_a_reading(titles[i])
                                           : equal_ignoring_case(titles[i], options.feed_column)) {
      layout.feed.push_back(i);
    }
  }
  const auto refuse = [&](const std::string& problem, const char* flag) {
    throw InputError(reader.where(), fmt::format("{} among: {}", problem, printable(joined(titles, ", "))),
                     fmt::format("name it with {}", flag));
  };
  const auto is_titled = [&](std::size_t place, const char* word) {
    return lowered(titles[layout.time[place]]).starts_with(word);
  };
  if (layout.time.size() == 2 && is_titled(0, "time") && is_titled(1, "date"))
    std::swap(layout.time[0], layout.time[1]);
  const bool date_and_time = layout.time.size() == 2 && is_titled(0, "date") && is_titled(1, "time");
  if (layout.time.size() != 1 && !date_and_time)
    refuse("there is no one clear time column", "--meter-time-column");
  if (layout.readings.empty()) refuse("there is no power or energy column", "--meter-column");
  for (const std::string& glob : options.columns) {
    if (std::ranges::none_of(titles, [&](const std::string& title) { return matches_a_glob({glob}, title); }))
      refuse(fmt::format("there is no column '{}'", printable(glob, 64)), "--meter-column");
  }
  if (layout.feed.empty() && (!options.feed_column.empty() || !options.feeds.empty()))
    refuse("there is no column of feed names", "--meter-feed-column");
  return layout;
}

std::string cells_joined(const csv::Reader& reader, const std::vector<std::size_t>& columns) {
  std::string text;
  for (const std::size_t column : columns) text.append(text.empty() ? "" : " ").append(reader.cell(column));
  return text;
}

bool is_missed_reading(std::string_view cell) {
  static const std::set<std::string> marks{"",   "-",   "--",   "n/a",  "#n/a",
                                           "na", "nan", "null", "none", "unavailable"};
  return marks.contains(lowered(cell));
}

Duration median_gap(const std::vector<WallTime>& times) {
  std::vector<Duration> gaps;
  gaps.reserve(times.size());
  for (std::size_t i = 1; i < times.size(); ++i) gaps.push_back(times[i] - times[i - 1]);
  std::ranges::sort(gaps);
  return gaps[(gaps.size() - 1) / 2];
}

class MeterFile {
 public:
  MeterFile(const std::string& path, const MeterOptions& options)
      : options_(options),
        reader_(
            TextStream(path, max_meter_bytes),
            [&](const csv::Cells& cells) {
              return std::ranges::any_of(cells, [&](auto cell) { return is_time_column(cell, options); }) &&
                     std::ranges::any_of(cells, [&](auto cell) { return is_reading_column(cell, options); });
            }),
        header_(reader_.where()),
        layout_(layout_of(reader_, options)) {
    for (const std::size_t column : layout_.readings)
      title_units_.push_back(unit_in_title(reader_.header()[column]));
  }

  std::vector<MeterFeed> read() {
    while (reader_.next()) read_row();
    const std::vector<MeterChannel> channels = chosen_channels();
    std::string titles;
    for (const std::size_t column : layout_.time) titles += reader_.header()[column];
    const std::vector<WallTime> times = meter_times(stamps_, header_.file, titles, options_);
    std::vector<MeterFeed> feeds;
    feeds.reserve(channels.size());
    for (const MeterChannel& channel : channels) feeds.push_back(feed_of(channel, times));
    return feeds;
  }

 private:
  // Loggers often put the units in a row of their own, under the titles.
  bool take_row_of_units() {
    const auto unit_under = [&](std::size_t column) { return meter_unit(reader_.cell(column)); };
    if (!stamps_.empty() || !std::ranges::all_of(layout_.readings, [&](std::size_t column) {
          return unit_under(column).has_value();
        }))
      return false;
    for (std::size_t i = 0; i < layout_.readings.size(); ++i) {
      const MeterUnit unit = unit_under(layout_.readings[i]).value();
      if (title_units_[i] && title_units_[i]->name != unit.name) {
        throw InputError(
            reader_.where(),
            fmt::format("the unit is {} here, and {} in the title", unit.name, title_units_[i]->name),
            "correct one of them");
      }
      title_units_[i] = unit;
    }
    return true;
  }

  void read_row() {
    if (take_row_of_units()) return;
    const std::string feed = cells_joined(reader_, layout_.feed);
    if (!options_.feeds.empty() && !matches_a_glob(options_.feeds, feed)) return;
    std::optional<MeterUnit> row_unit;
    if (layout_.unit && !reader_.cell(*layout_.unit).empty()) {
      row_unit = meter_unit(reader_.cell(*layout_.unit));
      // Volts or amperes, in a list of all the sensors.
      if (!row_unit && !title_units_.front() && options_.unit.empty()) return;
    }
    if (reader_.cells().size() > reader_.header().size() && !reader_.cells().back().empty())
      throw InputError(reader_.where(), "this row has more cells than the header",
                       "quote a cell that holds the separator");
    stamps_.push_back({cells_joined(reader_, layout_.time), reader_.where().line});
    for (std::size_t i = 0; i < layout_.readings.size(); ++i)
      read_cell(feed, layout_.readings[i], title_units_[i] ? title_units_[i] : row_unit);
  }

  void read_cell(const std::string& feed, std::size_t column, std::optional<MeterUnit> unit) {
    const std::string_view cell = reader_.cell(column);
    const std::string& title = reader_.header()[column];
    if (is_missed_reading(cell)) {
      if (!unit) unit = meter_unit(options_.unit);
      if (unit) channel_for(feed, column, *unit);
      if (!unit && unitless_misses_.size() <= max_meter_feeds) unitless_misses_.emplace(feed, column);
      return;
    }
    const auto refuse = [&](const std::string& fault, const char* remedy) {
      throw InputError(reader_.where(),
                       fmt::format("'{}' under '{}' {}", printable(cell, 40), printable(title, 64), fault),
                       remedy);
    };
    const std::size_t digits_end = cell.find_last_of("0123456789") + 1;
    const std::string_view suffix = trimmed(cell.substr(digits_end));
    const auto number = csv::parse_number(cell.substr(0, digits_end), reader_.dialect().decimal_mark);
    if (csv::is_ambiguous_number(cell.substr(0, digits_end), reader_.dialect().decimal_mark))
      refuse("could have a decimal or a thousands mark",
             "save the file without thousands marks, or with a decimal point");
    if (!number || (!suffix.empty() && !meter_unit(suffix)))
      refuse("is no reading", "correct or empty the cell, or choose the columns with --meter-column");
    if (*number < 0 || *number > max_meter_reading)
      refuse("is negative or far too large", "correct or empty the cell");
    if (!suffix.empty()) unit = meter_unit(suffix);
    if (!unit) unit = meter_unit(options_.unit);
    if (!unit) refuse("has no unit", "give it with --meter-unit, or choose the columns with --meter-column");
    if (!options_.unit.empty() && suffix.empty() && unit->name != options_.unit)
      refuse(fmt::format("is in {}, by the file", unit->name), "leave out --meter-unit");

    // A formatter may write 950 W in one row and 1.05 kW in the next.
    MeterChannel& channel = channel_for(feed, column, *unit);
    channel.readings.push_back({stamps_.size() - 1, *number * (unit->scale / channel.unit.value().scale)});
  }

  MeterChannel& channel_for(const std::string& feed, std::size_t column, const MeterUnit& unit) {
    const auto [entry, is_new] = channels_.try_emplace({feed, column, unit.counter});
    if (is_new) entry->second = {feed, reader_.header()[column], unit, {}};
    if (channels_.size() > max_meter_feeds) {
      throw InputError(reader_.where(), fmt::format("there are more than {} feeds", max_meter_feeds),
                       "choose them with --meter-feed and --meter-column");
    }
    return entry->second;
  }

  std::vector<MeterChannel> chosen_channels() {
    // A feed that never answered must not drop out of the sum unseen.
    for (const auto& [feed, column] : unitless_misses_) {
      if (!channels_.contains({feed, column, true})) channel_for(feed, column, meter_unit("W").value());
    }
    std::vector<MeterChannel> channels;
    channels.reserve(channels_.size());
    for (auto& entry : channels_) channels.push_back(std::move(entry.second));
    for (const std::string& glob : options_.feeds) {
      if (std::ranges::none_of(channels,
                               [&](const MeterChannel& c) { return matches_a_glob({glob}, c.feed); }))
        throw InputError(header_, fmt::format("there is no feed '{}'", printable(glob, 64)),
                         "check --meter-feed");
    }
    if (channels.empty())
      throw InputError(header_, "there are no readings under the header", "export them again");
    // Power and energy tell of the same load, so they are never added.
    const auto is_counter = [](const MeterChannel& channel) { return channel.unit.value().counter; };
    if (!std::ranges::all_of(channels, is_counter) && std::erase_if(channels, is_counter) > 0 &&
        !(options_.columns.empty() && (options_.feeds.empty() || layout_.readings.size() > 1))) {
      throw InputError(header_, "the chosen readings mix power and energy, and would count twice",
                       "choose one kind");
    }
    const auto narrow = [&](std::string MeterChannel::*name, const char* flag) {
      std::set<std::string> names;
      for (const MeterChannel& channel : channels) names.insert(channel.*name);
      names = parts_of_the_load(std::move(names), flag, header_);
      std::erase_if(channels, [&](const MeterChannel& channel) { return !names.contains(channel.*name); });
    };
    if (options_.columns.empty()) narrow(&MeterChannel::column, "--meter-column");
    if (options_.feeds.empty()) narrow(&MeterChannel::feed, "--meter-feed");
    return channels;
  }

  MeterFeed feed_of(const MeterChannel& channel, const std::vector<WallTime>& times) const {
    const MeterUnit unit = channel.unit.value();
    MeterFeed feed{
        .file = header_.file,
        .name = printable(channel.feed.empty() ? channel.column : channel.feed + ": " + channel.column),
        .unit = std::string(unit.name),
        .counter = unit.counter};
    std::vector<MeterReading> readings = channel.readings;
    std::ranges::stable_sort(readings, {}, [&](const MeterReading& reading) { return times[reading.row]; });
    std::vector<double>& values = feed.samples.readings[records::reading::power_w];
    double step = 1;
    std::size_t falls = 0;
    for (const MeterReading& reading : readings) {
      const double value = reading.value * unit.scale;
      if (!feed.samples.times.empty() && feed.samples.times.back() == times[reading.row]) {
        if (values.back() == value) continue;
        throw InputError(
            {header_.file, stamps_[reading.row].line},
            fmt::format("'{}' has two different readings at {}", feed.name,
                        iso_utc(feed.samples.times.back())),
            "name the column that tells feeds apart with --meter-feed-column, or export the seconds too");
      }
      if (!values.empty() && value < values.back()) ++falls;
      while (step > 1e-6 && std::abs(std::remainder(reading.value, step)) > 1e-7 + reading.value * 1e-14)
        step /= 10;
      feed.samples.times.push_back(times[reading.row]);
      values.push_back(value);
    }
    if (feed.samples.times.size() < 2) {
      throw InputError(header_, fmt::format("'{}' has fewer than two readings", feed.name),
                       "export more, or choose the feeds with --meter-column or --meter-feed");
    }
    if (unit.counter && falls > 1 + feed.samples.times.size() / 20) {
      throw InputError(header_,
                       fmt::format("'{}' falls {} times, so it is no running total", feed.name, falls),
                       "export the meter's total energy, or its power");
    }
    feed.usual_gap = median_gap(feed.samples.times);
    if (unit.counter) feed.counter_step_j = step * unit.scale;
    return feed;
  }

  const MeterOptions& options_;
  csv::Reader reader_;
  Location header_;
  MeterLayout layout_;
  std::vector<std::optional<MeterUnit>> title_units_;
  std::vector<MeterStamp> stamps_;
  std::map<std::tuple<std::string, std::size_t, bool>, MeterChannel> channels_;
  std::set<std::pair<std::string, std::size_t>> unitless_misses_;
};

}  // namespace

MeterLog read_meter_files(const std::vector<std::string>& paths, const MeterOptions& options) {
  MeterLog log;
  std::set<std::string> seen;
  for (const std::string& path : paths) {
    if (!seen.insert(path).second)
      throw InputError({path}, "it is given twice, and would count twice", "give it once");
    std::ranges::move(MeterFile(path, options).read(), std::back_inserter(log.feeds));
  }
  return log;
}

json::array to_json(const MeterLog& log) {
  json::array feeds;
  for (const MeterFeed& feed : log.feeds) {
    feeds.emplace_back(json::object{{"file", feed.file},
                                    {"name", feed.name},
                                    {"unit", feed.unit},
                                    {"kind", feed.counter ? "energy" : "power"},
                                    {"readings", feed.samples.times.size()},
                                    {"first", iso_utc(feed.samples.times.front())},
                                    {"last", iso_utc(feed.samples.times.back())}});
  }
  return feeds;
}

}  // namespace wattmark::power
