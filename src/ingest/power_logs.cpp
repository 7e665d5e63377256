#include "ingest/power_logs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <span>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "ingest/secrets.hpp"
#include "telemetry/cpu_samples.hpp"
#include "telemetry/digest.hpp"
#include "telemetry/energy_counter.hpp"
#include "telemetry/log_scan.hpp"

namespace wattmark::ingest {
namespace {

std::string bytes_of(const Item& item, std::uint64_t max_bytes) {
  std::ifstream file(item.file.path, std::ios::binary | std::ios::ate);
  const auto size = static_cast<std::uint64_t>(file.tellg());
  if (!file || size > max_bytes) {
    throw InputError(
        {item.file.shown},
        fmt::format("{} cannot be read, or is over {} MiB", item.file.base_name(), max_bytes / mebibyte),
        "check the file");
  }
  std::string bytes(size, '\0');
  file.seekg(0).read(bytes.data(), static_cast<std::streamsize>(size));
  return bytes;
}

json::object sidecar_files_of(const Item& log) {
  json::object files;
  for (const Item* companion : log.companions) {
    if (companion->role != Role::evidence) continue;
    try {
      std::string text = read_text_file(companion->file.path, mebibyte);
      mask_secrets(text);
      files[companion->file.base_name()] = try_parse_json(text).value_or(json::value(text));
    } catch (const InputError&) {
      files[companion->file.base_name()] = json::object{{"sha256", companion->sha256}};
    }
  }
  return files;
}

void attach_counters_of(const Item& item, PowerLogs& logs) {
  const auto counters = [&](std::string_view ending) -> std::optional<telemetry::Counters> {
    for (const Item* file : item.companions) {
      if (file->role == Role::companion && file->file.stem().ends_with(ending))
        return telemetry::read_counters(file->file.shown, bytes_of(*file, telemetry::max_json_bytes));
    }
    return std::nullopt;
  };
  try {
    const auto start = counters("_start");
    const auto end = counters("_end");
    if (start && end) telemetry::attach_counters(logs.logs.front().sidecars, *start, *end);
  } catch (const InputError& error) {
    logs.warnings.push_back(problem_of(error, error.where().file));
  }
}

void read_single_log(const Item& item, const Options& options, PowerLogs& logs) {
  json::object files = sidecar_files_of(item);
  telemetry::ReadOptions reading = options.logs;
  for (const json::key_value_pair& file : files) {
    if (reading.time_zone.empty()) reading.time_zone = text_of(member(file.value(), "timestamp_timezone"));
  }
  TextStream text = telemetry::open_log(item.file.path);
  logs.logs.push_back(item.cpu_side ? telemetry::read_cpu_samples(std::move(text), reading.clock_offset)
                                    : telemetry::read_log(std::move(text), reading));
  logs.logs.front().name = item.file.base_name();
  attach_counters_of(item, logs);
  if (!files.empty()) logs.logs.front().sidecars["files"] = std::move(files);
}

void read_whole_bundle(const Item& samples, PowerLogs& logs) {
  const std::size_t top = scope_of_bundle(samples.file).size() + 1;
  std::map<std::string, const Item*> by_path{{samples.file.place.substr(top), &samples}};
  for (const Item* item : samples.scope) by_path[item->file.place.substr(top)] = item;
  telemetry::BundleFiles files{.name = samples.file.shown};
  for (const auto& [path, item] : by_path) files.paths.push_back(path);
  files.read = [&](const std::string& path) { return bytes_of(*by_path.at(path), telemetry::max_log_bytes); };
  static_cast<telemetry::Bundle&>(logs) = telemetry::read_bundle(files);
  for (const auto* reasons : {&logs.reasons, &logs.cpu_reasons}) {
    for (const std::string& reason : *reasons)
      logs.warnings.push_back(
          {samples.file.shown, 0, fmt::format("{} ({})", telemetry::explain_reason(reason), reason), ""});
  }
}

PowerLogs read_power_logs(const Item& item, const Options& options) {
  PowerLogs logs;
  try {
    item.role == Role::bundle ? read_whole_bundle(item, logs) : read_single_log(item, options, logs);
  } catch (const InputError& error) {
    const auto* known = dynamic_cast<const telemetry::LogError*>(&error);
    logs.logs.clear();
    logs.fault = known != nullptr ? known->reason() : "telemetry_file_unreadable";
    logs.warnings.push_back(problem_of(error, item.file.shown));
  }
  for (const records::TelemetryLog& log : logs.logs) {
    const telemetry::Digest digest = telemetry::digest(log);
    logs.digests.push_back(telemetry::to_json(digest));
    for (const std::string& warning : telemetry::warnings(digest))
      logs.warnings.push_back({item.file.shown, 0, warning, ""});
    if (log.skipped_rows > 0)
      logs.warnings.push_back(
          {item.file.shown, 0, fmt::format("{} of its rows gave no reading", log.skipped_rows), ""});
  }
  return logs;
}

telemetry::Job job_of_point(const records::Deployment& deployment, const Options& options, bool bundle) {
  telemetry::Job job{.expected_gpus = deployment.gpus};
  if (!bundle) {
    for (const std::string& id : options.gpu_ids) job.gpus.push_back({id, ""});
  } else if (deployment.prefill_gpus && deployment.decode_gpus) {
    job.expected_gpus_by_role = {{"prefill", *deployment.prefill_gpus}, {"decode", *deployment.decode_gpus}};
  }
  return job;
}

std::string remedy_for(const std::vector<std::string>& reasons) {
  for (const std::string& reason : reasons) {
    if (reason.starts_with("expected_gpu_count"))
      return "name the job's GPUs with --gpu-ids, such as --gpu-ids 0,1";
    if (reason == "benchmark_window_not_bracketed" || reason == "no_usable_power_samples")
      return "if the log is in local time, give --time-zone";
  }
  return {};
}

}  // namespace

std::shared_ptr<PowerLogs> PowerLogReader::read(const Item& item) {
  if (last_item_ == &item) return last_;
  last_.reset();
  last_ = std::make_shared<PowerLogs>(read_power_logs(item, *options_));
  last_item_ = &item;
  const auto [known, first_time] = stretches_.try_emplace(&item);
  if (!first_time) return last_;
  add_to(*outcome_, {.telemetry_warnings = last_->warnings});
  for (const records::TelemetryLog& log : last_->logs) {
    for (const records::DeviceLog& device : log.devices) {
      if (device.times.empty()) continue;
      const double first = to_seconds(device.times.front().time_since_epoch());
      const double last = to_seconds(device.times.back().time_since_epoch());
      const LogStretch so_far = known->second.value_or(LogStretch{first, last});
      known->second = {std::min(first, so_far.first_unix), std::max(last, so_far.last_unix)};
    }
  }
  return last_;
}

std::optional<LogStretch> PowerLogReader::stretch_of(const Item& log) {
  if (!stretches_.contains(&log)) read(log);
  return stretches_.at(&log);
}

std::vector<const Item*> PowerLogReader::logs_for(const Candidate& candidate, FolderLogs& beside,
                                                  std::vector<const Item*> bundles) {
  telemetry::Benchmark window = candidate.read->benchmark.value_or(telemetry::Benchmark());
  if (const auto& power = candidate.read->point.summary.power)
    window = {.start_unix = power->window_start_unix, .end_unix = power->window_end_unix};
  std::optional<LogStretch> measured;
  if (window.start_unix && window.end_unix) measured = LogStretch{*window.start_unix, *window.end_unix};
  std::vector<const Item*> near = beside.shortlist(candidate.item->file.stem(), measured,
                                                   [this](const Item& log) { return stretch_of(log); });
  std::erase_if(bundles, [&](const Item* bundle) { return !lies_with(*bundle, *candidate.item); });
  near.insert(near.end(), bundles.begin(), bundles.end());
  if (near.empty()) return near;

  // A log that is named after the result is its own, even if others ran at the same time.
  const std::string stem(candidate.item->file.stem());
  const auto is_named = [&](const Item* log) {
    const std::string_view name = log->file.stem();
    return name == stem || name.starts_with(stem + "_") || name.ends_with("_" + stem);
  };
  const auto is_during = [&](const Item* log) {
    const auto stretch = measured ? stretch_of(*log) : std::nullopt;
    return stretch && stretch->first_unix <= window.end_unix && stretch->last_unix >= window.start_unix;
  };
  // The verdict will say what is wrong with the only log there is. Rows with no window cannot be told apart.
  const bool may_take_any = candidate.read->benchmark || candidate.item->reading.points.size() == 1;
  std::vector<const Item*> chosen;
  for (const bool cpu_side : {false, true}) {
    std::vector<const Item*> side, named, during;
    std::ranges::copy_if(near, std::back_inserter(side),
                         [&](const Item* log) { return log->cpu_side == cpu_side; });
    std::ranges::copy_if(side, std::back_inserter(during), is_during);
    std::ranges::copy_if(during.empty() ? side : during, std::back_inserter(named), is_named);
    if (during.empty() && side.size() == 1 && may_take_any) during = side;
    const std::vector<const Item*>& best = named.empty() ? during : named;
    chosen.insert(chosen.end(), best.begin(), best.end());
  }
  if (chosen.empty() && candidate.read->benchmark && !candidate.read->point.summary.power) {
    outcome_->telemetry_warnings.push_back(
        {candidate.item->file.shown, 0, "no power log beside it covers its window, so it has no power",
         window.start_unix ? remedy_for({"no_usable_power_samples"})
                           : "the result must say when it started and ended"});
  }
  return chosen;
}

void PowerLogReader::measure_point(const Candidate& candidate, const std::vector<const Item*>& logs) {
  records::Point& point = candidate.read->point;
  const telemetry::Benchmark& benchmark = candidate.read->benchmark.value();
  const auto bundle = std::ranges::find(logs, Role::bundle, &Item::role);
  telemetry::Job job = job_of_point(point.deployment, *options_, bundle != logs.end());
  if (bundle != logs.end()) {
    const auto read_bundle = read(**bundle);
    if (read_bundle->fault) job.reasons.push_back(*read_bundle->fault);
    point.summary.power =
        telemetry::measure_bundle(*read_bundle, point.pressure.concurrency.value_or(0), benchmark, job);
  } else {
    std::vector<records::TelemetryLog> joined_logs;
    std::span<const records::TelemetryLog> all;
    for (const Item* log : logs) {
      const auto one = read(*log);
      if (one->fault && log->cpu_side) job.cpu_reasons.emplace_back("cpu_samples_malformed");
      if (one->fault && !log->cpu_side) job.reasons.push_back(*one->fault);
      if (logs.size() > 1) joined_logs.insert(joined_logs.end(), one->logs.begin(), one->logs.end());
      all = logs.size() > 1 ? joined_logs : one->logs;
    }
    std::size_t gpus = 0, with_role = 0;
    for (const records::TelemetryLog& log : all) {
      for (const records::DeviceLog& device : log.devices) {
        gpus += device.kind == "gpu" ? 1 : 0;
        with_role += device.role.empty() ? 0 : 1;
      }
    }
    // With nothing to check the count against, a host's idle GPUs would pass for the job's.
    if (!job.expected_gpus && gpus > 1 && with_role == 0)
      job.reasons.emplace_back("expected_gpu_count_unknown");
    point.summary.power = telemetry::measure_power(all, benchmark, job);
  }
  const std::vector<std::string>& reasons = point.summary.power->power_invalid_reasons;
  if (point.summary.power->power_valid == true) return;
  outcome_->telemetry_warnings.push_back({candidate.item->file.shown, 0,
                                          "its power is invalid and withheld: " + joined(reasons, ", "),
                                          remedy_for(reasons)});
}

std::map<const Item*, std::vector<const Candidate*>> PowerLogReader::measure(RunWork& work) {
  std::map<const Item*, std::vector<const Candidate*>> points_of_log;
  std::map<std::string_view, FolderLogs> beside;
  std::map<std::string_view, std::vector<const Item*>> bundles;  // Each serves all that is below its folder.
  for (const Item* item : work.items) {
    if (item->role == Role::power_log) beside[item->file.folder()].add(*item);
    if (item->role == Role::bundle) bundles[scope_of_bundle(item->file)].push_back(item);
  }
  for (const Candidate& candidate : work.points) {
    if (!candidate.stands) continue;
    std::vector<const Item*> above;
    for (std::string_view folder = candidate.item->file.place; !folder.empty();) {
      const auto found = bundles.find(folder = parent_of(folder));
      if (found != bundles.end()) above.insert(above.end(), found->second.begin(), found->second.end());
    }
    const std::vector<const Item*> logs =
        logs_for(candidate, beside[candidate.item->file.folder()], std::move(above));
    for (const Item* log : logs) points_of_log[log].push_back(&candidate);
    if (!logs.empty() && candidate.read->benchmark && !candidate.read->point.summary.power)
      measure_point(candidate, logs);
  }
  return points_of_log;
}

}  // namespace wattmark::ingest
