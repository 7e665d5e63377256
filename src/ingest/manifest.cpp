#include "ingest/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/json_absent.hpp"
#include "base/text.hpp"
#include "ingest/curve_loss.hpp"
#include "ingest/receipt.hpp"
#include "records/point_key.hpp"
#include "store/rival_points.hpp"

namespace wattmark::ingest {
namespace {

bool same_instant(std::optional<double> a, std::optional<double> b) {
  return a && b && std::abs(*a - *b) < 1e-3;
}

class ManifestCheck {
 public:
  ManifestCheck(const store::Store& store, RunWork& work, const json::value& manifest,
                const std::deque<Item>& items)
      : store_(&store), work_(&work), manifest_(&manifest) {
    for (const Item& item : items) {
      if (item.run.id == work.run.id && !item.sha256.empty())
        by_base_name_.emplace(item.file.base_name(), &item);
    }
  }

  std::vector<const Item*> check(std::span<const store::LedgerEntry> ledger) && {
    check_source();
    for (store::StoredPoint& point : store::points_of_run(*store_, work_->run.id, work_->run.attempt))
      points_.emplace(std::string(point.key), std::move(point));
    for (const Candidate& candidate : work_->points) {
      auto point = candidate.stands ? store::replayed(ledger, candidate.read->point) : std::nullopt;
      if (point) points_.insert_or_assign(records::point_key(*point), *point);
    }
    if (array_member(*manifest_, "points").empty()) refuse("it lists no points");
    for (const json::value& listed : array_member(*manifest_, "points")) check_point(listed);
    check_curves();
    return std::move(evidence_);
  }

 private:
  [[noreturn]] void refuse(
      const std::string& why,
      std::string remedy = "ingest the run's artifacts as they were uploaded, or run it again") const {
    throw Failure(fmt::format("run {} is refused by its manifest: {}{}", work_->run.id, subject_, why),
                  std::move(remedy));
  }

  void check_source() {
    records::Run& run = work_->run;
    if (number_of(member(*manifest_, "schema-version")) != 2.0) refuse("its schema-version is not 2");
    const std::string id = text_of(member(*manifest_, "run-id"));
    if (id != run.id) refuse(fmt::format("it is of run '{}'", id));
    const double attempt = number_of(member(*manifest_, "run-attempt")).value_or(0);
    if (attempt < 1 || attempt > run.attempt) {
      refuse(fmt::format("its run-attempt is {}, and this is attempt {}", attempt, run.attempt),
             "give the run's current attempt with --attempt");
    }
    const std::string head = text_of(member(*manifest_, "head"));
    if (head.empty() || (!run.commit.empty() && !equal_ignoring_case(head, run.commit)))
      refuse(fmt::format("its head is '{}', and the run's is '{}'", head, run.commit));
    run.commit = head;
  }

  const records::Point& find_point(const json::value& listed) {
    const auto number = [&](const char* key) { return number_of(nested(listed, {"identity", key})); };
    const auto as_number = [](std::optional<std::uint32_t> count) { return std::optional<double>(count); };
    const std::string fingerprint = text_of(nested(listed, {"identity", "recipe_fingerprint"}));
    subject_ = fmt::format("its point of recipe '{}' at concurrency {}: ", fingerprint.substr(0, 12),
                           number("concurrency").value_or(0));
    std::vector<const records::Point*> found;
    for (const auto& [key, point] : points_) {
      if (point.deployment.fingerprint == fingerprint &&
          as_number(point.pressure.concurrency) == number("concurrency") &&
          as_number(point.workload.isl) == number("isl") && as_number(point.workload.osl) == number("osl"))
        found.push_back(&point);
    }
    if (found.empty()) refuse("the run has no such point, or it failed or was purged");
    if (found.size() > 1) refuse("the run has several such points");
    return *found.front();
  }

  void check_power(const records::Point& point) const {
    const records::MeasuredPower power = point.summary.power.value_or(records::MeasuredPower());
    if (power.power_valid != true || power.power_metric_schema_version != records::power_schema_version)
      refuse("it lacks valid power of schema version 2");
    if (power.total_gpu_energy_j.value_or(0) <= 0) refuse("its total_gpu_energy_j is not positive");
    if (point.deployment.topology.disaggregated == true &&
        (power.prefill_gpu_energy_j.value_or(0) <= 0 || power.decode_gpu_energy_j.value_or(0) <= 0))
      refuse("it lacks positive energy for both prefill and decode");
  }

  void check_gpus(const json::value& listed, const records::Point& point) const {
    const double gpus = number_of(nested(listed, {"topology", "num_gpus"})).value_or(0);
    std::set<std::string> devices;
    for (const json::value& device : array_member(listed, "devices")) {
      const std::string uuid = text_of(member(device, "gpu_uuid"));
      devices.insert(uuid.empty() ? compact_json(device) : uuid);
      if (number_of(member(device, "energy_j")).value_or(1) <= 0) refuse("a device's energy is not positive");
    }
    if (!point.deployment.gpus || gpus != *point.deployment.gpus ||
        gpus != static_cast<double>(devices.size())) {
      refuse(fmt::format("the GPU counts differ: {} in its topology, {} devices, and {} in the result", gpus,
                         devices.size(), point.deployment.gpus.value_or(0)));
    }
  }

  // Null if the file came in an earlier call, and the store has it.
  const Item* find_evidence(const json::value& artifact) {
    const std::string path = text_of(member(artifact, "path"));
    const std::string sha256 = lowered(text_of(member(artifact, "sha256")));
    const std::string state = text_of(member(artifact, "validation_state"));
    if (!state.empty() && state != "valid") refuse(fmt::format("it marks {} as {}", path, state));
    bool present = false;
    for (auto [at, end] = by_base_name_.equal_range(last_part(path)); at != end; ++at) {
      if (!at->second->file.place.ends_with("/" + path)) continue;
      present = true;
      if (at->second->sha256 == sha256) return evidence_.emplace_back(at->second);
    }
    if (present) refuse(fmt::format("the hash of {} differs", path));
    if (stored_files().contains({path, sha256})) return nullptr;
    refuse(fmt::format("{} is missing", path));
  }

  const std::set<std::pair<std::string, std::string>>& stored_files() {
    if (stored_files_) return *stored_files_;
    stored_files_.emplace();
    for (const store::Receipt& stored : store::receipts_of_run(*store_, work_->run.id)) {
      const Receipt receipt = receipt_from_json(stored.body);
      for (const ReceiptFile& file : receipt.files)
        stored_files_->emplace(file.name, file.original_sha256.empty() ? file.sha256 : file.original_sha256);
      for (const ReceiptAttachment& log : receipt.logs) stored_files_->emplace(log.name, log.sha256);
    }
    return *stored_files_;
  }

  void check_point(const json::value& listed) {
    const records::Point& point = find_point(listed);
    check_power(point);
    check_gpus(listed, point);
    const auto start = number_of(nested(listed, {"measurement_window", "start_time_unix"}));
    const auto end = number_of(nested(listed, {"measurement_window", "end_time_unix"}));
    if (!start || !end || *end <= *start)
      refuse("its measurement_window needs start_time_unix and a later end_time_unix");
    const auto check_window = [&](std::optional<double> from, std::optional<double> to,
                                  const std::string& whose) {
      if ((from || to) && !(same_instant(start, from) && same_instant(end, to)))
        refuse(fmt::format("its window differs from that of {}", whose));
    };
    const records::MeasuredPower& power = point.summary.power.value();
    check_window(power.window_start_unix, power.window_end_unix, "the result");

    if (array_member(listed, "artifacts").empty()) refuse("it lists no artifacts");
    for (const json::value& artifact : array_member(listed, "artifacts")) {
      const Item* item = find_evidence(artifact);
      if (item == nullptr) continue;
      check_window(number_of(nested(item->document, {"benchmark_window", "start_time_unix"})),
                   number_of(nested(item->document, {"benchmark_window", "end_time_unix"})), item->file.name);
    }
    subject_.clear();
  }

  bool allows(const CurveLoss& loss) const {
    const json::value* publication = member(*manifest_, "publication");
    if (publication == nullptr || text_of(member(*publication, "mode")) != "replacement") return false;
    return std::ranges::any_of(
        array_member(*publication, "replacement_scope"), [&](const json::value& scope) {
          std::set<std::string> removed;
          for (const json::value& key : array_member(scope, "removed_point_identities"))
            removed.insert(text_of(&key));
          return text_of(member(scope, "previous_snapshot_workflow_run_id")) == loss.run_id &&
                 removed == loss.keys;
        });
  }

  void check_curves() const {
    std::vector<records::Point> after;
    after.reserve(points_.size());
    for (const auto& [key, point] : points_) after.push_back(point);
    const auto stored = store::rival_points(*store_, work_->run.id, after);
    for (const CurveLoss& loss : curve_losses(stored, work_->run, after)) {
      if (allows(loss)) continue;
      refuse(fmt::format("the curve of run {} would lose {} of its points: {}", loss.run_id, loss.keys.size(),
                         joined(std::vector<std::string>(loss.keys.begin(), loss.keys.end()), " ")),
             "run the missing points too, give --append-only, or name that run and exactly these keys in "
             "publication.replacement_scope");
    }
  }

  const store::Store* store_;
  RunWork* work_;
  const json::value* manifest_;
  std::multimap<std::string_view, const Item*> by_base_name_;
  std::map<std::string, records::Point> points_;  // As the attempt would be stored.
  std::optional<std::set<std::pair<std::string, std::string>>> stored_files_;
  std::vector<const Item*> evidence_;
  std::string subject_;
};

}  // namespace

std::set<std::string> evidence_paths(const json::value& manifest) {
  std::set<std::string> paths;
  for (const json::value& point : array_member(manifest, "points")) {
    for (const json::value& artifact : array_member(point, "artifacts"))
      paths.insert(text_of(member(artifact, "path")));
  }
  return paths;
}

std::vector<const Item*> check_publication(const store::Store& store, RunWork& work,
                                           const std::deque<Item>& items,
                                           std::span<const store::LedgerEntry> ledger,
                                           const Options& options) {
  std::vector<const Item*> evidence;
  bool checked = false;
  for (const Item* gate : work.gates) {
    if (gate->role != Role::manifest) continue;
    const std::vector<const Item*> more = ManifestCheck(store, work, gate->document, items).check(ledger);
    evidence.insert(evidence.end(), more.begin(), more.end());
    checked = true;
  }
  if (!checked && (!work.gates.empty() || (options.require_power && !work.points.empty()))) {
    throw Failure(fmt::format("run {} is refused: it requires power, and has no manifest that can be read",
                              work.run.id),
                  "give its required-power-sweep-manifest artifact too");
  }
  return evidence;
}

}  // namespace wattmark::ingest
