#include "ingest/survey.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "base/timestamp.hpp"
#include "ingest/data_js.hpp"
#include "ingest/manifest.hpp"
#include "ingest/readers/readers.hpp"
#include "ingest/secrets.hpp"
#include "store/opening.hpp"
#include "telemetry/log_reader.hpp"

namespace wattmark::ingest {
namespace {

bool starts_like_json(std::string_view head) {
  if (head.starts_with('{')) return true;
  const std::string_view inside = trimmed(head.substr(std::min<std::size_t>(1, head.size())));
  return head.starts_with('[') && (inside.starts_with('{') || inside.starts_with(']'));
}

bool has_ending(const File& file, std::initializer_list<std::string_view> endings) {
  const std::string name = lowered(file.base_name());
  return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
}

json::value document_of(const File& file) {
  return parse_result_json(read_text_file(file.path, max_result_bytes), file.shown);
}

// What the files of one AIPerf export have in common.
std::string_view export_prefix_of(std::string_view stem) {
  return stem.substr(0, stem.rfind("_aiperf"));
}

class Survey {
 public:
  Survey(const Options& options, TemporaryFolder& scratch, Outcome& outcome)
      : options_(&options), scratch_(&scratch), outcome_(&outcome) {}

  std::deque<Item> take(std::vector<File> files) && {
    for (File& file : files) add(std::move(file));
    for (Item& item : items_) guarded(item, [&] { sniff(item); });
    for (Item& item : items_) {
      if (item.role == Role::bundle) claim_bundle_parts(item);
    }
    // A manifest names the run of the files around it, so it is read first.
    for (const bool manifests : {true, false}) {
      for (Item* item : json_files_) {
        if (item->role == Role::unknown && is_named_manifest(item->file) == manifests)
          guarded(*item, [&] { read_json(*item); });
      }
    }
    for (const Role role :
         {Role::aiperf_summary, Role::aiperf_csv, Role::aiperf_records, Role::lm_eval, Role::counters}) {
      for (Item& item : items_) {
        if (item.role == role) guarded(item, [&] { read_with_companions(item); });
      }
    }
    for (Item& item : items_) guarded(item, [&] { settle(item); });
    warn_of_missing_logs();
    return std::move(items_);
  }

 private:
  static bool is_named_manifest(const File& file) {
    return file.base_name() == "sweep_manifest.json" && file.kind() == ArtifactKind::manifest;
  }

  void add(File file) {
    Item& item = items_.emplace_back();
    item.file = std::move(file);
    item.run = options_->run;
    if (item.run.id.empty()) item.run.id = item.file.run_id;
    item.run.attempt = options_->attempt.value_or(item.run.attempt);
    if (item.file.refusal) item.role = Role::refused;
    by_folder_[std::string(item.file.folder())].push_back(&item);
    by_prefix_[{item.file.folder(), export_prefix_of(item.file.stem())}].push_back(&item);
    by_place_.emplace(item.file.place, items_.size() - 1);
  }

  static void guarded(Item& item, const std::function<void()>& work) {
    try {
      if (item.role != Role::refused) work();
    } catch (const Error& error) {
      item.role = Role::refused;
      item.file.refusal = problem_of(error, item.file.shown);
      item.file.bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    }
  }

  const std::vector<Item*>& beside(const Item& item) { return by_folder_[std::string(item.file.folder())]; }

  // Those beside it that have this stem, but for an AIPerf export's ending.
  const std::vector<Item*>& namesakes(const Item& item, std::string_view stem) {
    return by_prefix_[{item.file.folder(), export_prefix_of(stem)}];
  }

  // In the order that they were given.
  std::vector<Item*> below(std::string_view folder) {
    const std::string start = std::string(folder) + '/';
    std::set<std::size_t> numbers;
    for (auto at = by_place_.lower_bound(start); at != by_place_.end() && at->first.starts_with(start); ++at)
      numbers.insert(at->second);
    std::vector<Item*> found;
    found.reserve(numbers.size());
    for (const std::size_t number : numbers) found.push_back(&items_[number]);
    return found;
  }

  void sniff(Item& item) {
    const File& file = item.file;
    if (file.kind() == ArtifactKind::server_logs) {
      item.role = Role::server_log;
      return;
    }
    const std::string bytes = first_bytes(file.path);
    std::string head = leading_text(bytes);
    make_spaces_plain(head);
    head = std::string(trimmed(head));
    if (store::has_store_header(bytes)) {
      item.role = is_telemetry(file.kind()) ? Role::evidence : Role::other_store;
    } else if (starts_like_json(head) || is_data_js(head) || has_ending(file, {".json"})) {
      sniff_json(item, head);
    } else if (is_aiperf_csv(head)) {
      item.role = is_telemetry(file.kind()) ? Role::evidence : Role::aiperf_csv;
    } else if (file.stem().find("_identity") == std::string_view::npos) {
      const telemetry::Content content = telemetry::detect_content(bytes);
      item.cpu_side = content == telemetry::Content::cpu_samples;
      if (content == telemetry::Content::bundle_samples) item.role = Role::bundle;
      if (content == telemetry::Content::energy_counters) item.role = Role::counters;
      // An empty or garbled one must be reported as such, not passed over.
      if (content == telemetry::Content::gpu_log || item.cpu_side ||
          (item.role == Role::unknown && file.base_name() == "gpu_metrics.csv"))
        item.role = Role::power_log;
    }
  }

  void sniff_json(Item& item, const std::string& head) {
    const std::size_t line_end = head.find('\n');
    const auto line = try_parse_json(with_null_for_non_finite(std::string_view(head).substr(0, line_end)));
    const bool long_record = !line && line_end == std::string::npos && head.starts_with("{\"metadata\"") &&
                             head.find("_phase\"") != std::string::npos &&
                             head.find("\"metrics\"") != std::string::npos;
    if ((line && is_aiperf_record(*line)) || long_record) {
      item.role = is_telemetry(item.file.kind()) ? Role::evidence : Role::aiperf_records;
    } else if (!line || line_end == std::string::npos || line->is_array() || is_known_row(*line)) {
      json_files_.push_back(&item);  // Other JSON lines, such as traces, are not worth reading to their end.
    }
  }

  void claim_bundle_parts(Item& samples) {
    const std::string_view root = samples.file.folder();
    for (Item* item : below(scope_of_bundle(samples.file))) {
      if (item->role == Role::refused || item->role == Role::bundle ||
          item->file.artifact != samples.file.artifact)
        continue;
      samples.scope.push_back(item);
      if (!item->file.is_below(root)) continue;
      const std::string_view path = std::string_view(item->file.place).substr(root.size() + 1);
      if (path == "manifest.json" || path.starts_with("windows/") || path.starts_with("cpu/"))
        adopt(samples, *item);
    }
  }

  static void adopt(Item& owner, Item& companion) {
    companion.role = Role::companion;
    owner.companions.push_back(&companion);
  }

  void hash(Item& item) {
    if (item.source) return;
    item.source = store::Source::of_file(item.file.path);
    item.sha256 = item.source->sha256();
  }

  Reading& begin_reading(Item& item) {
    hash(item);
    item.role = Role::results;
    item.reading = {.options = options_,
                    .stem = std::string(item.file.stem()),
                    .folder = std::string(last_part(item.file.folder())),
                    .run = item.run};
    if (item.run.id.empty()) item.reading.run.id = item.sha256;
    return item.reading;
  }

  void read_json(Item& item) {
    const File& file = item.file;
    json::value document;
    try {
      const std::string text = read_text_file(file.path, max_result_bytes);
      if (is_data_js(text)) return read_history(parse_data_js(text, file.shown), begin_reading(item));
      document = parse_result_json(text, file.shown);
    } catch (const InputError&) {
      if (file.named_by_user || has_ending(file, {".json", ".jsonl", ".js"})) throw;
      return;
    }
    const auto keep_as = [&](Role role) {
      item.role = role;
      item.document = std::move(document);
    };
    if (is_named_manifest(file) ||
        (member(document, "run-id") != nullptr && member(document, "points") != nullptr)) {
      keep_as(Role::manifest);
      vouched_paths_.merge(evidence_paths(item.document));
      return name_run_from(item);
    }
    if (const json::value* required = member(document, "require-power"))
      return keep_as(*required == true ? Role::power_requirement : Role::unknown);
    if (member(document, "total_count") != nullptr && member(document, "artifacts") != nullptr)
      return date_artifacts_from(item, document);
    if (is_telemetry(file.kind())) {
      const bool rows = read_rows(document, begin_reading(item)) && item.reading.format == "inferencex_rows";
      return keep_as(rows ? Role::row_copies : Role::evidence);
    }
    if (file.base_name() == "meta_env.json") return;
    if (is_aiperf_summary(document)) return keep_as(Role::aiperf_summary);
    if (is_lm_eval(document)) return keep_as(Role::lm_eval);
    if (is_guidellm(document)) return read_guidellm(document, begin_reading(item));
    if (!read_rows(document, begin_reading(item))) item.role = Role::unknown;
  }

  void name_run_from(const Item& manifest) {
    const std::string id = text_of(member(manifest.document, "run-id"));
    const double attempt = number_of(member(manifest.document, "run-attempt")).value_or(1);
    const std::string container(manifest.file.artifact ? manifest.file.artifact->container
                                                       : manifest.file.folder());
    for (Item* item : below(container)) {
      if (!item->run.id.empty()) continue;
      item->run.id = id;
      if (!options_->attempt && attempt >= 1 && attempt <= 1e6)
        item->run.attempt = static_cast<std::uint32_t>(attempt);
    }
  }

  // GitHub's list of a run's artifacts tells retries apart, which their folders cannot.
  void date_artifacts_from(Item& listing, const json::value& document) {
    listing.role = Role::companion;
    ++outcome_->files["artifact_list"];
    const json::array* listed = document.at("artifacts").if_array();
    if (listed == nullptr) return;
    std::map<std::string, const json::value*> by_name;
    for (const json::value& entry : *listed) {
      const json::value*& newest = by_name[text_of(member(entry, "name"))];
      if (newest == nullptr || number_of(member(entry, "id")) > number_of(member(*newest, "id")))
        newest = &entry;
    }
    for (const Item& item : items_) {
      Artifact* artifact = item.file.artifact.get();
      if (artifact == nullptr || artifact->id || item.run.id != listing.run.id ||
          !by_name.contains(artifact->name))
        continue;
      const json::value& entry = *by_name.at(artifact->name);
      artifact->created_at = parse_timestamp(text_of(member(entry, "created_at")));
      if (const auto id = parse_integer(text_of(member(entry, "id"))))
        artifact->id = static_cast<std::uint64_t>(*id);
    }
  }

  // The one of that role whose name starts as the owner's does, else the only one if the owner is alone too.
  Item* export_part_of(const Item& owner, Role role) {
    for (Item* other : namesakes(owner, owner.file.stem())) {
      if (other->role == role) return other;
    }
    Item* only = nullptr;
    for (Item* other : beside(owner)) {
      const bool rival = other != &owner && (other->role == owner.role || other->reading.format == "aiperf");
      if (rival || (other->role == role && only != nullptr)) return nullptr;
      if (other->role == role) only = other;
    }
    return only;
  }

  Item* adopt_export(Item& owner, Role role) {
    Item* part = export_part_of(owner, role);
    if (part != nullptr) adopt(owner, *part);
    return part;
  }

  void read_aiperf_export(Item& item) {
    if (item.role == Role::aiperf_summary) adopt_export(item, Role::aiperf_csv);
    if (item.role == Role::aiperf_csv) item.document = parse_aiperf_csv(item.file.path);
    AiperfRecords played;
    if (item.role == Role::aiperf_records) {
      played = parse_aiperf_records(item.file.path);
    } else if (Item* requests = adopt_export(item, Role::aiperf_records)) {
      guarded(*requests, [&] { played = parse_aiperf_records(requests->file.path); });
    }
    read_aiperf(std::exchange(item.document, nullptr), std::move(played), begin_reading(item));
  }

  void read_with_companions(Item& item) {
    if (item.role == Role::counters) {
      item.role = Role::evidence;
      const std::string_view stem = item.file.stem().substr(0, item.file.stem().rfind("_energy_"));
      for (Item* log : namesakes(item, stem)) {
        if (log->role == Role::power_log && log->file.stem() == stem) return adopt(*log, item);
      }
      item.reading.format = "energy_counters";
    } else if (item.role == Role::lm_eval) {
      json::value job;
      for (Item* other : namesakes(item, "meta_env")) {
        if (other->file.base_name() != "meta_env.json" || other->role == Role::refused) continue;
        job = document_of(other->file);
        adopt(item, *other);
      }
      read_lm_eval(std::exchange(item.document, nullptr), job, begin_reading(item));
    } else {
      read_aiperf_export(item);
    }
  }

  bool is_vouched_for(const File& file) const {
    for (std::size_t slash = 0; (slash = file.place.find('/', slash)) != std::string::npos; ++slash) {
      if (vouched_paths_.contains(file.place.substr(slash + 1))) return true;
    }
    return false;
  }

  void settle(Item& item) {
    const File& file = item.file;
    if (item.role == Role::unknown) {
      if (has_ending(file, {".log", ".out", ".err"})) item.role = Role::server_log;
      if (is_telemetry(file.kind()) || file.kind() == ArtifactKind::manifest || is_vouched_for(file))
        item.role = Role::evidence;
    }
    if (item.role == Role::unknown && file.named_by_user) {
      item.file.slip = true;
      refuse_other_formats(first_bytes(file.path), file.shown);
      throw InputError(
          "the format of this file is not known",
          "give results, a power log, a history, a zip or a store; `wattmark ingest --help` lists them");
    }
    if (item.role == Role::unknown || item.role == Role::other_store) return;
    if (item.role == Role::evidence && file.kind() == ArtifactKind::gpu_metrics) {
      for (Item* log : beside(item)) {
        if (log->role == Role::power_log) log->companions.push_back(&item);
      }
    }
    hash(item);
    if (item.role == Role::power_log || item.role == Role::bundle) return;
    if (const auto copy = masked_copy(file.path, *scratch_)) {
      item.source = store::Source::of_file(*copy);
      outcome_->warnings.push_back(
          {file.shown, 0, "it holds a key or a password, which is masked in the stored copy", ""});
    }
  }

  void warn_of_missing_logs() {
    std::set<const Artifact*> seen;
    for (const Item& item : items_) {
      if (item.role == Role::power_log || item.role == Role::bundle || item.role == Role::refused)
        seen.insert(item.file.artifact.get());
    }
    for (const Item& item : items_) {
      if (item.file.kind() == ArtifactKind::gpu_metrics && seen.insert(item.file.artifact.get()).second)
        outcome_->telemetry_warnings.push_back(
            {item.file.artifact->name, 0, "the artifact holds no power log of a known format", ""});
    }
  }

  const Options* options_;
  TemporaryFolder* scratch_;
  Outcome* outcome_;
  std::deque<Item> items_;
  std::map<std::string, std::vector<Item*>> by_folder_;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<Item*>> by_prefix_;  // With its folder.
  std::multimap<std::string_view, std::size_t> by_place_;
  std::vector<Item*> json_files_;
  std::set<std::string> vouched_paths_;  // What manifests list.
};

}  // namespace

bool is_telemetry(ArtifactKind kind) {
  return kind == ArtifactKind::gpu_metrics || kind == ArtifactKind::power_audit;
}

std::string_view scope_of_bundle(const File& samples) {
  return last_part(samples.folder()) == "power" ? parent_of(samples.folder()) : samples.folder();
}

std::deque<Item> survey(std::vector<File> files, const Options& options, TemporaryFolder& scratch,
                        Outcome& outcome) {
  return Survey(options, scratch, outcome).take(std::move(files));
}

}  // namespace wattmark::ingest
