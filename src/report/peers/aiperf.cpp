#include "report/peers/aiperf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "base/text_file.hpp"
#include "report/peers/aiperf_formats.hpp"
#include "report/peers/output_file.hpp"
#include "report/peers/provenance.hpp"

namespace wattmark::report {
namespace {

const json::value* plan_member(const records::Point& point, std::string_view part, std::string_view key) {
  const json::value* found = point.plan.if_contains(part);
  return found != nullptr ? member(*found, key) : nullptr;
}

bool was_streamed(const records::Point& point) {
  const json::value* stream = plan_member(point, "target", "stream");
  return stream == nullptr || *stream != json::value(false);
}

// AIPerf's schema wants every phase to say what ends it, so this gives what was sent.
json::object aiperf_phase(const records::Point& point) {
  const records::Pressure& pressure = point.pressure;
  json::object phase{{"name", "profiling"}, {"kind", "profiling"}, {"type", "concurrency"}};
  phase["requests"] = std::max<std::uint64_t>(point.summary.requests.sent, 1);
  if (pressure.concurrency) phase["concurrency"] = *pressure.concurrency;
  if (pressure.loop == "schedule") phase["type"] = "fixed_schedule";
  if (pressure.requests_per_s) {
    const json::value* arrivals = plan_member(point, "pacing", "arrivals");
    phase["type"] = arrivals != nullptr ? *arrivals : json::value("poisson");
    phase["rate"] = *pressure.requests_per_s;
  }
  return phase;
}

json::object aiperf_dataset(const records::WorkloadShape& workload) {
  if (workload.kind != "synthetic") return {{"name", "main"}, {"type", "file"}, {"path", workload.source}};
  json::object prompts;
  if (workload.isl) prompts["isl"] = json::object{{"mean", *workload.isl}};
  if (workload.osl) prompts["osl"] = json::object{{"mean", *workload.osl}};
  return {{"name", "main"}, {"type", "synthetic"}, {"prompts", prompts}};
}

// The part of AIPerf's configuration that its schema requires and its plots read.
json::object aiperf_input_config(const records::Point& point, const AiperfOptions& options) {
  json::object endpoint{{"streaming", was_streamed(point)}};
  if (const json::value* url = plan_member(point, "target", "url")) endpoint["urls"] = json::array{*url};
  const auto type = point.workload.settings.find("endpoint");
  if (type != point.workload.settings.end()) endpoint["type"] = type->second;

  json::object config;
  config["models"].emplace_object()["items"].emplace_array().push_back(
      json::object{{"name", point.deployment.model}});
  config["endpoint"] = std::move(endpoint);
  config["datasets"].emplace_array().push_back(aiperf_dataset(point.workload));
  config["phases"].emplace_array().push_back(aiperf_phase(point));
  // The schema rejects its own default for "dir".
  if (options.slice_s) config["artifacts"] = json::object{{"dir", "."}, {"slice_duration", *options.slice_s}};
  return config;
}

json::array aiperf_error_summary(const records::Summary& summary,
                                 const std::map<std::string, std::optional<int>>& statuses) {
  json::array errors;
  for (const auto& [cause, group] : summary.failures) {
    const auto status = statuses.find(cause);
    const auto details =
        aiperf::error_json(status != statuses.end() ? status->second : std::nullopt, cause, group.example);
    errors.push_back(json::object{{"error_details", details}, {"count", group.count}});
  }
  return errors;
}

class AiperfFiles final : public AiperfExport {
 public:
  AiperfFiles(const std::string& folder, AiperfOptions options) : options_(std::move(options)) {
    const auto path = [&](const std::string& usual) {
      return (std::filesystem::path(folder) / (options_.prefix.empty() ? usual : options_.prefix)).string();
    };
    records_path_ = path("profile_export") + ".jsonl";
    summary_stem_ = path("profile_export_aiperf");
  }

  void begin_point(const records::Point& point) override {
    origin_ = point.started_at;
    streamed_ = was_streamed(point);
    // Opened even when unwanted, so that a folder which cannot be written shows before the run.
    records_.emplace(records_path_);
    std::error_code ignored;
    if (!options_.per_request) std::filesystem::remove(records_path_, ignored);
    // An earlier run's summary must not outlive its records.
    for (const char* suffix : {".json", ".csv", "_timeslices.json", "_timeslices.csv"}) {
      std::filesystem::remove(summary_stem_ + suffix, ignored);
    }
  }

  void add_requests(std::span<const records::Request> requests) override {
    std::string lines;
    for (const records::Request& request : requests) {
      if (request.outcome == records::Outcome::unfinished) continue;  // Neither a success nor an error.
      const aiperf::Record record(request, streamed_);
      if (options_.per_request) aiperf::append_record_line(lines, request, record, origin_);
      if (lines.size() > mebibyte) records_->write(std::exchange(lines, {}));
      if (!request.warm_up) measure(request, record);
    }
    records_->write(lines);
  }

  void add_series(std::span<const records::Series> /*series*/) override {}

  void finish_point(const records::Point& point) override {
    records_.reset();
    simulated_ = point.deployment.simulated;
    metrics_ = meter_.metrics(meter_.duration_s());
    aiperf::add_run_metrics(metrics_, point.summary, meter_.duration_s());
    describe(point);
    write_file(summary_stem_ + ".json", pretty_json(summary_));
    write_file(summary_stem_ + ".csv", aiperf::metrics_csv(metrics_, simulated_));
    if (options_.slice_s && !sliced_.empty()) write_slices(from_seconds(*options_.slice_s));
  }

  std::string tables() const override { return aiperf::console_tables(metrics_, simulated_); }
  const json::object& summary() const override { return summary_; }

 private:
  void measure(const records::Request& request, const aiperf::Record& record) {
    meter_.add(record);
    start_ = std::min(start_, record.sent);
    end_ = std::max(end_, record.last_chunk);
    if (!record.completed) statuses_.emplace(request.cause, request.http_status);
    if (options_.slice_s) sliced_.push_back(record);
  }

  void describe(const records::Point& point) {
    const auto interrupts = [](const std::string& reason) { return reason.starts_with("interrupted"); };
    summary_ = {{"schema_version", "1.4"}};
    aiperf::add_metrics_json(summary_, metrics_);
    summary_["input_config"] = aiperf_input_config(point, options_);
    summary_["was_cancelled"] = std::ranges::any_of(point.summary.verdict.reasons, interrupts);
    summary_["error_summary"] = aiperf_error_summary(point.summary, statuses_);
    if (start_ <= end_) {
      summary_["start_time"] = iso_utc(origin_ + start_);
      summary_["end_time"] = iso_utc(origin_ + end_);
    }
    summary_["wattmark"] = provenance_json(point);
  }

  // As in AIPerf, a slice in which nothing was sent is left out.
  void write_slices(Duration length) {
    OutputFile json_file(summary_stem_ + "_timeslices.json"), csv_file(summary_stem_ + "_timeslices.csv");
    json_file.write(R"({"input_config":)" + compact_json(summary_.at("input_config")) + R"(,"timeslices":[)");
    csv_file.write("Timeslice,Start_NS,End_NS,Metric,Unit,Stat,Value\r\n");
    std::ranges::sort(sliced_, {}, &aiperf::Record::sent);
    for (std::size_t number = 0; !sliced_.empty(); ++number) {
      const Duration from = start_ + (sliced_.front().sent - start_) / length * length;
      const Duration until = std::min(from + length, end_);
      aiperf::Meter meter;
      for (; !sliced_.empty() && sliced_.front().sent < from + length; sliced_.pop_front())
        meter.add(sliced_.front());
      const aiperf::Metrics metrics = meter.metrics(to_seconds(until - from));

      const auto start_ns = (origin_ + from).time_since_epoch().count(),
                 end_ns = start_ns + (until - from).count();
      json::object slice{{"start_ns", start_ns}, {"end_ns", end_ns}};
      if (until < from + length) slice["is_complete"] = false;
      aiperf::add_metrics_json(slice, metrics);
      json_file.write((number == 0 ? "\n" : ",\n") + compact_json(slice));
      csv_file.write(aiperf::slice_csv(metrics, fmt::format("{},{},{}", number, start_ns, end_ns)));
    }
    json_file.write("\n]}\n");
  }

  AiperfOptions options_;
  std::string records_path_, summary_stem_;
  std::optional<OutputFile> records_;
  WallTime origin_;
  bool streamed_ = true, simulated_ = false;
  Duration start_ = Duration::max(), end_ = Duration::min();
  aiperf::Meter meter_;
  std::map<std::string, std::optional<int>> statuses_;  // By cause.
  std::deque<aiperf::Record> sliced_;
  aiperf::Metrics metrics_;
  json::object summary_;
};

}  // namespace

std::unique_ptr<AiperfExport> aiperf_export(const std::string& folder, const AiperfOptions& options) {
  return std::make_unique<AiperfFiles>(folder, options);
}

std::string aiperf_tables(const records::Point& point) {
  return aiperf::console_tables(aiperf::summary_metrics(point.summary), point.deployment.simulated);
}

}  // namespace wattmark::report
