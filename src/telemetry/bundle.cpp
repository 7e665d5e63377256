#include "telemetry/bundle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "base/encoding.hpp"
#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "telemetry/bundle_samples.hpp"
#include "telemetry/cpu_samples.hpp"
#include "telemetry/log_reader.hpp"
#include "telemetry/log_scan.hpp"
#include "telemetry/reasons.hpp"

namespace wattmark::telemetry {
namespace {

constexpr std::size_t max_bundle_files = 100'000;

bool stays_inside(const std::string& path) {
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  return !path.empty() && path.find('\0') == std::string::npos && normal.is_relative() &&
         *normal.begin() != "..";
}

// "a/b/" for "a/b/c" and for "a/b/c/".
std::string folder_above(std::string path) {
  if (path.ends_with('/')) path.pop_back();
  return path.substr(0, path.rfind('/') + 1);
}

// The power folder's files, wherever it lies among the others.
class PowerFolder {
 public:
  explicit PowerFolder(const BundleFiles& files)
      : files_(&files), paths_(files.paths.begin(), files.paths.end()) {
    std::set<std::string> found, named_power;
    for (const std::string& path : paths_) {
      const std::string folder = folder_above(path), name = path.substr(folder.size());
      const bool in_power = ("/" + folder).ends_with("/power/");
      if (in_power && (name == "samples.csv" || name == "manifest.json")) named_power.insert(folder);
      if (name == "samples.csv" && !("/" + folder).ends_with("/cpu/")) found.insert(folder);
    }
    if (!named_power.empty()) found = named_power;
    if (found.empty()) {
      throw InputError({files.name}, "there is no power bundle here",
                       "give a folder that holds power/samples.csv, or give a log file");
    }
    if (found.size() > 1) {
      throw InputError({files.name}, fmt::format("there are {} power bundles here", found.size()),
                       "give one of them, such as " + printable(*found.begin()));
    }
    root_ = *found.begin();
  }

  const std::string& root() const { return root_; }
  bool has(const std::string& path) const { return paths_.contains(path); }

  std::vector<std::string> under(const std::string& folder) const {
    std::vector<std::string> paths;
    for (auto at = paths_.lower_bound(root_ + folder); at != paths_.end() && at->starts_with(root_ + folder);
         ++at) {
      paths.push_back(*at);
    }
    return paths;
  }

  // The stream lasts until another file is opened.
  TextStream open(const std::string& path) {
    if (!files_->folder.empty()) return open_log(files_->folder + "/" + path);
    if (std::exchange(held_path_, path) != path) held_ = files_->read(path);
    return {path, held_, max_log_bytes};
  }

  // Null unless it is a JSON object.
  json::value object_in(const std::string& path) const {
    std::string text = files_->read(path);
    if (text.size() > max_json_bytes) throw file_too_large(path, max_json_bytes);
    const auto value = try_parse_json(leading_text(std::move(text)));
    return value && value->is_object() ? *value : json::value();
  }

 private:
  const BundleFiles* files_;
  std::set<std::string> paths_;
  std::string root_, held_path_, held_;
};

std::optional<std::int64_t> whole_member(const json::value& value, std::string_view key) {
  const double number = number_member(value, key).value_or(-1);
  if (number < 0 || number > 1e15 || number != std::floor(number)) return std::nullopt;
  return static_cast<std::int64_t>(number);
}

// Roles by DeviceLog::id.
std::map<std::string, std::string> expected_roles(const json::value& manifest,
                                                  std::vector<std::string>& reasons) {
  std::map<std::string, std::string> roles;
  for (const json::value& device : array_member(manifest, "expected_devices")) {
    const std::string_view host = string_member(device, "hostname").value_or("");
    const auto index = whole_member(device, "gpu_index");
    if (host.empty() || !index || array_member(device, "assignments").empty()) {
      add_reason(reasons, "manifest_malformed");
      continue;
    }
    std::string& role = roles[fmt::format("{}/{}", printable(host), *index)];
    for (const json::value& assignment : array_member(device, "assignments")) {
      const std::string_view given = string_member(assignment, "worker_role").value_or("");
      if (given != "prefill" && given != "decode" && given != "agg") {
        add_reason(reasons, "manifest_malformed");
      } else if (role.empty()) {
        role = given;
      } else if (role != given) {
        add_reason(reasons, "conflicting_worker_roles");
      }
    }
  }
  if (roles.empty()) add_reason(reasons, "manifest_malformed");
  return roles;
}

std::optional<bool> producer_verdict(const json::value& manifest) {
  const json::value* const verdict = member(manifest, "publication_valid");
  return verdict != nullptr && verdict->is_bool() ? std::optional(verdict->get_bool()) : std::nullopt;
}

std::map<std::string, std::string> read_manifest(const PowerFolder& folder, Bundle& bundle) {
  if (!folder.has(folder.root() + "manifest.json")) {
    add_reason(bundle.reasons, "manifest_missing");
    return {};
  }
  bundle.manifest = folder.object_in(folder.root() + "manifest.json");
  if (!producer_verdict(bundle.manifest)) add_reason(bundle.reasons, "manifest_malformed");
  if (bundle.manifest.is_null()) return {};
  if (string_member(bundle.manifest, "status") != "complete")
    add_reason(bundle.reasons, "package_recompute_invalid");
  return expected_roles(bundle.manifest, bundle.reasons);
}

// Bad content is a reason, but a limit passed is an error.
void note_log_error(const LogError& error, std::vector<std::string>& reasons) {
  if (error.problem().find("the limit of") != std::string::npos) throw error;
  add_reason(reasons, error.reason());
}

records::TelemetryLog read_gpu_side(PowerFolder& folder, const std::map<std::string, std::string>& roles,
                                    Bundle& bundle) {
  const std::string path = folder.root() + "samples.csv";
  records::TelemetryLog log;
  if (!folder.has(path)) {
    add_reason(bundle.reasons, "telemetry_file_missing");
    return log;
  }
  try {
    log = read_log(folder.open(path));
    check_bundle_samples(folder.open(path), bundle.reasons);
  } catch (const LogError& error) {
    note_log_error(error, bundle.reasons);
    if (error.reason() != "telemetry_file_empty") add_reason(bundle.reasons, "samples_csv_malformed");
  }

  // AMD's exporter is recorded under the same producer name as NVIDIA's, so only the metric tells them apart.
  const std::string metric = printable(string_member(bundle.manifest, "source_metric").value_or(""));
  log.collector = metric.starts_with("DCGM")   ? "dcgm-exporter"
                  : metric.starts_with("gpu_") ? "amd-exporter"
                                               : "csv";
  std::size_t expected = 0;
  for (records::DeviceLog& device : log.devices) {
    if (!metric.empty()) device.power_field = metric;
    if (const auto role = roles.find(device.id); role != roles.end()) {
      device.role = role->second;
      ++expected;
    }
  }
  if (expected < roles.size()) add_reason(bundle.reasons, "expected_device_missing");
  if (!roles.empty() && expected < log.devices.size()) add_reason(bundle.reasons, "unexpected_device");
  return log;
}

records::TelemetryLog read_cpu_side(PowerFolder& folder, Bundle& bundle) {
  const std::string path = folder.root() + "cpu/samples.csv";
  bundle.has_cpu_side = !folder.under("cpu/").empty();
  if (bundle.has_cpu_side && !folder.has(path)) add_reason(bundle.cpu_reasons, "cpu_samples_missing");
  if (!folder.has(path)) return {};
  try {
    records::TelemetryLog log = read_cpu_samples(folder.open(path));
    if (const auto fault = string_member(log.sidecars["cpu"], "fault"))
      add_reason(bundle.cpu_reasons, *fault);
    return log;
  } catch (const LogError& error) {
    note_log_error(error, bundle.cpu_reasons);
    return {};
  }
}

void split_by_host(records::TelemetryLog gpus, records::TelemetryLog cpus, Bundle& bundle) {
  std::map<std::string, records::TelemetryLog> by_host;
  for (auto* side : {&gpus, &cpus}) {
    for (records::DeviceLog& device : side->devices) {
      records::TelemetryLog& log = by_host[device.host];
      for (const auto& sidecar : side->sidecars) log.sidecars.emplace(sidecar.key(), sidecar.value());
      if (log.collector.empty()) log.collector = side->collector;
      log.devices.push_back(std::move(device));
    }
  }
  for (auto& [host, log] : by_host) {
    log.name = "power/" + host;
    if (!bundle.manifest.is_null()) log.sidecars["manifest"] = bundle.manifest;
    // A bad row may name no host. The first log counts them all, so that the sum is right.
    if (bundle.logs.empty()) log.skipped_rows = gpus.skipped_rows + cpus.skipped_rows;
    bundle.logs.push_back(std::move(log));
  }
}

BundleWindow read_window(const PowerFolder& folder, const std::string& path) {
  const json::value fields = folder.object_in(path);
  BundleWindow window{.path = path,
                      .status = std::string(string_member(fields, "status").value_or("")),
                      .result_path = std::string(string_member(fields, "result_path").value_or("")),
                      .concurrency = whole_member(fields, "concurrency"),
                      .times = benchmark_of(fields)};
  if (!stays_inside(window.result_path)) return window;
  const std::string relative = std::filesystem::path(window.result_path).lexically_normal().string();
  for (const std::string& base : {folder_above(folder.root()), folder.root()}) {
    if (!window.result && folder.has(base + relative))
      window.result = benchmark_of(folder.object_in(base + relative));
  }
  return window;
}

bool has_same_times(const Benchmark& a, const Benchmark& b) {
  const auto same = [](std::optional<double> x, std::optional<double> y) {
    return x && y && std::abs(*x - *y) < 1e-6;
  };
  return same(a.start_unix, b.start_unix) && same(a.end_unix, b.end_unix) && same(a.duration_s, b.duration_s);
}

// The benchmark to measure, with the faults of its window.
Benchmark bound_benchmark(const Bundle& bundle, std::int64_t concurrency,
                          const std::optional<Benchmark>& result, std::vector<std::string>& reasons) {
  const auto count = std::ranges::count(bundle.windows, concurrency, &BundleWindow::concurrency);
  if (count == 0) {
    add_reason(reasons, "measurement_window_missing");
    return result.value_or(Benchmark());
  }
  if (count > 1) add_reason(reasons, "measurement_window_duplicate");
  const BundleWindow& window = *std::ranges::find(bundle.windows, concurrency, &BundleWindow::concurrency);
  if (window.status != "completed") add_reason(reasons, "measurement_window_incomplete");
  const auto differs = [&](const std::optional<Benchmark>& other) {
    return other && !has_same_times(window.times, *other);
  };
  if (window.status == "completed" &&
      (!stays_inside(window.result_path) || differs(result) || differs(window.result))) {
    add_reason(reasons, "measurement_window_result_mismatch");
  }
  return result ? *result : window.result.value_or(window.times);
}

void list_files(const std::filesystem::path& top, const std::filesystem::path& folder, BundleFiles& files) {
  std::error_code error;
  std::filesystem::recursive_directory_iterator at(
      folder, std::filesystem::directory_options::skip_permission_denied, error);
  for (; !error && at != std::filesystem::recursive_directory_iterator(); at.increment(error)) {
    if (at->is_symlink() || !at->is_regular_file()) continue;
    files.paths.push_back(at->path().lexically_relative(top).string());
    if (files.paths.size() > max_bundle_files) {
      throw InputError({files.name}, "the folder has more than the limit of 100,000 files",
                       "give the bundle's own folder");
    }
  }
  if (error)
    throw InputError({files.name}, "cannot list the folder: " + error.message(), "check its permissions");
}

// Results lie beside the power folder. Only those that a window names are listed, as anything may lie there.
void list_named_results(const std::filesystem::path& top, BundleFiles& files) {
  for (const std::string& path : std::vector(files.paths)) {
    if (!folder_above(path).ends_with("/windows/") || !path.ends_with(".json")) continue;
    const json::value window = try_parse_json(files.read(path)).value_or(json::value());
    const std::string result(string_member(window, "result_path").value_or(""));
    if (!stays_inside(result)) continue;
    const std::filesystem::path file = (top / result).lexically_normal();
    std::error_code ignored;
    if (std::filesystem::is_regular_file(file, ignored) &&
        std::filesystem::canonical(file, ignored) == file) {
      files.paths.push_back(file.lexically_relative(top).string());
    }
  }
}

}  // namespace

BundleFiles files_of_folder(const std::string& folder) {
  std::error_code error;
  const std::filesystem::path given = std::filesystem::canonical(folder, error);
  if (error) throw InputError({folder}, "cannot read the folder: " + error.message(), "check the path");
  const bool is_power_folder =
      std::filesystem::exists(given / "samples.csv", error) || given.filename() == "power";
  const std::filesystem::path top = is_power_folder ? given.parent_path() : given;
  BundleFiles files{.name = folder, .folder = top.string()};
  files.read = [top](const std::string& path) {
    return read_text_file((top / path).string(), max_json_bytes);
  };
  list_files(top, given, files);
  if (is_power_folder) list_named_results(top, files);
  return files;
}

Bundle read_bundle(const BundleFiles& files) {
  PowerFolder folder(files);
  Bundle bundle;
  const std::map<std::string, std::string> roles = read_manifest(folder, bundle);
  records::TelemetryLog gpus = read_gpu_side(folder, roles, bundle);
  split_by_host(std::move(gpus), read_cpu_side(folder, bundle), bundle);
  for (const std::string& path : folder.under("windows/")) {
    if (path.ends_with(".json")) bundle.windows.push_back(read_window(folder, path));
  }
  std::ranges::stable_sort(bundle.windows, {}, &BundleWindow::concurrency);
  return bundle;
}

records::MeasuredPower measure_bundle(const Bundle& bundle, std::int64_t concurrency,
                                      const std::optional<Benchmark>& result, Job job) {
  std::vector<std::string> window_reasons, unused;
  const Benchmark benchmark = bound_benchmark(bundle, concurrency, result, window_reasons);
  for (const std::string& reason : bundle.reasons) add_reason(job.reasons, reason);
  for (const std::string& reason : window_reasons) add_reason(job.reasons, reason);
  for (const std::string& reason : bundle.cpu_reasons) add_reason(job.cpu_reasons, reason);
  if (bundle.has_cpu_side && !window_reasons.empty()) add_reason(job.cpu_reasons, "cpu_window_unavailable");
  if (job.gpus.empty()) {
    for (const auto& entry : expected_roles(bundle.manifest, unused)) {
      job.worker_hosts.push_back(entry.first.substr(0, entry.first.rfind('/')));
    }
  }

  records::MeasuredPower power = measure_power(bundle.logs, benchmark, job);
  const std::optional<bool> claimed = producer_verdict(bundle.manifest);
  if (claimed && claimed != power.power_valid) {
    add_reason(job.reasons, "producer_verdict_mismatch");
    power = measure_power(bundle.logs, benchmark, job);
  }
  return power;
}

}  // namespace wattmark::telemetry
