#include "ingest/files.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>

#include "base/encoding.hpp"
#include "base/folder.hpp"
#include "base/text.hpp"
#include "ingest/zip.hpp"

namespace wattmark::ingest {
namespace {

namespace fs = std::filesystem;

std::string without_zip_ending(const std::string& place) {
  return lowered(place).ends_with(".zip") ? place.substr(0, place.size() - 4) : place;
}

bool is_clutter(std::string_view name) {
  return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db";
}

// The files of one input.
class Walk {
 public:
  Walk(const Options& options, TemporaryFolder& scratch, Outcome& outcome)
      : options_(&options), scratch_(&scratch), outcome_(&outcome) {}

  std::vector<File> files;

  void add(File file, std::size_t depth = 0) {
    std::error_code error;
    const fs::file_status status = fs::status(file.path, error);
    file.slip = file.named_by_user && !fs::is_regular_file(status) && !fs::is_directory(status);
    if (error)
      return refuse(file, "cannot read it: " + error.message(), "check the path and its permissions");
    if (fs::is_directory(status)) return add_folder(file, depth);
    if (is_own_store(file.path)) return skip("the_store_itself");
    if (fs::is_regular_file(status)) {
      ZipBudget budget{.limit_mib = options_->zip_mib};
      return add_file(file, budget, 0);
    }
    if (!file.named_by_user) return skip("not_a_plain_file");
    refuse(file, "it is not a plain file or folder",
           "save it to a file first: its bytes are read more than once");
  }

 private:
  void skip(const char* reason) { ++outcome_->skipped_files[reason]; }

  void refuse(File file, std::string problem, std::string remedy) {
    file.refusal = {file.shown, 0, std::move(problem), std::move(remedy)};
    files.push_back(std::move(file));
  }

  bool is_own_store(const std::string& path) const {
    std::error_code ignored;
    return !options_->own_store.empty() &&
           std::ranges::any_of(std::array{"", "-wal", "-shm", "-journal"}, [&](const char* ending) {
             return fs::equivalent(path, options_->own_store + ending, ignored);
           });
  }

  void add_folder(const File& folder, std::size_t depth) {
    if (depth > 64)
      return refuse(folder, "folders nest deeper than 64 levels", "give the inner folder itself");
    std::vector<std::string> names;
    try {
      names = names_in_folder(folder.path);
    } catch (const InputError& fault) {
      return refuse(folder, fault.problem(), fault.remedy());
    }
    std::error_code error;
    for (const std::string& name : names) {
      const fs::path path = fs::path(folder.path) / name;
      if (is_clutter(name)) continue;
      // It could lead back to this folder.
      if (fs::is_symlink(path, error) && !fs::is_regular_file(path, error)) {
        skip("link_to_no_file");
        continue;
      }
      add({.path = path,
           .shown = fs::path(folder.shown) / name,
           .place = folder.place + "/" + printable(name, 4096)},
          depth + 1);
    }
  }

  void add_file(File file, ZipBudget& budget, int zip_depth) {
    bool zip = lowered(file.place).ends_with(".zip") || lowered(file.path).ends_with(".zip");
    try {
      const std::string head = first_bytes(file.path);
      zip = zip || (looks_like_zip(head) && !is_office_document(head));
      if (!zip) return files.push_back(std::move(file));
      if (zip_depth == 3) throw InputError("zips nest deeper than 3 levels", "unpack the outer ones");
      for (const ZipMember& member : unpack_zip(file.path, *scratch_, budget)) {
        if (std::ranges::any_of(split(member.name, '/'), is_clutter)) continue;
        add_file({.path = member.path,
                  .shown = file.shown + "/" + member.name,
                  .place = without_zip_ending(file.place) + "/" + member.name,
                  .zip_place_bytes = without_zip_ending(file.place).size()},
                 budget, zip_depth + 1);
      }
    } catch (const Error& error) {
      // A zip stands for the folder that it would have been, which may be an artifact.
      if (zip) file.place = without_zip_ending(file.place) + "/";
      file.refusal = problem_of(error, file.shown);
      file.bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
      files.push_back(std::move(file));
    }
  }

  const Options* options_;
  TemporaryFolder* scratch_;
  Outcome* outcome_;
};

std::string run_folder_id(std::string_view folder) {
  const bool numbered =
      folder.size() > 4 && folder.find_first_not_of("0123456789", 4) == std::string_view::npos;
  return folder.starts_with("run_") && numbered ? std::string(folder.substr(4)) : std::string();
}

ArtifactName artifact_name_of(const std::string& folder) {
  ArtifactName name = parse_artifact_name(last_part(folder));
  // An agentic job's raw output and audit. Its result is in the job's own artifact, beside it.
  constexpr std::string_view raw_output = "agentic_";
  if (name.kind != ArtifactKind::other || !last_part(folder).starts_with(raw_output)) return name;
  const std::string job = std::string(parent_of(folder)) + "/bmk_" + std::string(last_part(folder));
  std::error_code ignored;
  if (fs::exists(job, ignored) || fs::exists(job + ".zip", ignored))
    return {ArtifactKind::power_audit, std::string(last_part(folder).substr(raw_output.size()))};
  return name;
}

bool holds_only_its_own(ArtifactKind kind) {
  return kind == ArtifactKind::gpu_metrics || kind == ArtifactKind::power_audit ||
         kind == ArtifactKind::server_logs;
}

// `top` is where the input's own name starts in the file's place. Folders above it are no artifacts.
void place_in_run(File& file, std::size_t top, const Input& input,
                  std::map<std::string, std::shared_ptr<Artifact>>& artifacts) {
  std::size_t name_start = top;
  for (std::size_t start = 1, end = 0; (end = file.place.find('/', start)) != std::string::npos;
       start = end + 1) {
    const std::string folder = file.place.substr(0, end);
    if (const std::string id = run_folder_id(last_part(folder)); !id.empty() && !file.artifact) {
      file.run_id = id;
      name_start = end + 1;
    }
    if (start < top || holds_only_its_own(file.kind())) continue;
    if (file.artifact && !input.name.empty() && file.artifact->name == input.name) continue;
    const ArtifactName name = artifact_name_of(folder);
    if (name.kind == ArtifactKind::other) continue;
    std::shared_ptr<Artifact>& artifact = artifacts[folder];
    if (!artifact) {
      artifact = std::make_shared<Artifact>(Artifact{
          name, std::string(last_part(folder)), std::string(parent_of(folder)), input.id, input.created_at});
    }
    // A zip often holds a folder of its own name.
    if (!file.artifact || file.artifact->name != artifact->name) file.artifact = artifact;
    name_start = start;
  }
  file.name = file.place.substr(name_start);
  if (file.name.ends_with('/')) file.name.pop_back();
  if (file.name.empty()) file.name = last_part(file.shown);
}

}  // namespace

std::string_view last_part(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

std::string_view parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view File::base_name() const {
  return last_part(place);
}

std::string_view File::stem() const {
  return base_name().substr(0, base_name().rfind('.'));
}

std::string_view File::folder() const {
  return parent_of(place);
}

bool File::is_below(std::string_view other) const {
  return place.size() > other.size() && place.starts_with(other) && place[other.size()] == '/';
}

std::string first_bytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw file_unreadable(path);
  std::string bytes(std::size_t{64} << 10, '\0');
  file.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  bytes.resize(static_cast<std::size_t>(file.gcount()));
  return bytes;
}

std::vector<File> gather_files(std::span<const Input> inputs, const Options& options,
                               TemporaryFolder& scratch, Outcome& outcome) {
  std::vector<File> files;
  std::set<std::string> seen;
  std::map<std::string, std::shared_ptr<Artifact>> artifacts;
  for (const Input& input : inputs) {
    std::error_code ignored;
    std::string place = printable(fs::absolute(input.path, ignored).lexically_normal().string(), 1 << 16);
    if (place.ends_with('/')) place.pop_back();
    if (!input.name.empty()) {
      place = std::string(parent_of(place)) + "/" + input.name;
      artifacts.clear();  // Each attempt of a job may bring an artifact of this name.
    }
    Walk walk(options, scratch, outcome);
    walk.add({.path = input.path,
              .shown = input.name.empty() ? input.path : input.name,
              .place = place,
              .named_by_user = true});
    for (File& file : walk.files) {
      if (input.name.empty() && !seen.insert(file.place).second) {
        ++outcome.skipped_files["given_twice"];
        continue;
      }
      // A lone file is known with its folder, which may be its artifact.
      const std::string_view top = file.place == place ? parent_of(place) : std::string_view(place);
      place_in_run(file, top.empty() ? 1 : parent_of(top).size() + 1, input, artifacts);
      files.push_back(std::move(file));
    }
  }
  return files;
}

}  // namespace wattmark::ingest
