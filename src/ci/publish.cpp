#include "ci/publish.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <thread>

#include "base/counted.hpp"
#include "base/json_absent.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "ci/history.hpp"
#include "ci/pages.hpp"
#include "ci/site.hpp"

namespace wattmark::ci {
namespace {

constexpr std::uint32_t max_redos = 10;
// A push that fails this often while the branch stands still has lost no race.
constexpr std::uint32_t max_tries_on_one_tip = 3;

struct Addition {
  std::string tool;
  json::array benches;
};
using Additions = std::map<std::string, Addition>;  // By the path of their data.js.

// Empty is the top of the branch.
std::string branch_folder(const char* flag, std::string folder) {
  if (folder == ".") return "";
  if (folder.ends_with('/')) folder.pop_back();
  if (folder.starts_with("./")) folder.erase(0, 2);
  if (is_branch_path(folder)) return folder;
  throw InputError(fmt::format("{} cannot be '{}'", flag, printable(folder)),
                   "give a folder inside the branch, such as dev/bench");
}

std::string prefix_of(const Entries& entries, const Publication& publication) {
  const std::string folder =
      publication.folder.empty() ? entries.topic : branch_folder("--dir", publication.folder);
  return folder.empty() ? "" : folder + "/";
}

Additions additions_of(const std::vector<Entries>& topics, const Publication& publication) {
  Additions additions;
  const auto add = [&](const std::string& path, const char* tool, const json::array& benches) {
    if (benches.empty()) return;
    json::array& all = additions.try_emplace(path, Addition{tool}).first->second.benches;
    all.insert(all.end(), benches.begin(), benches.end());
  };
  for (const Entries& entries : topics) {
    add(prefix_of(entries, publication) + "data.js", "customBiggerIsBetter", entries.bigger);
    add(prefix_of(entries, publication) + "smaller/data.js", "customSmallerIsBetter", entries.smaller);
  }
  return additions;
}

History history_on(const PagesBranch& branch, const std::string& path, const Publication& publication) {
  const auto text = branch.read(path);
  try {
    return text ? History(*text, publication.branch + ":" + path) : History();
  } catch (const InputError& error) {
    throw InputError(error.where(), error.problem(),
                     "nothing was published; restore the file on the branch, and publish again");
  }
}

// False if the branch has them all. The two halves of a run share a date, which is its id.
bool append_runs(PagesBranch& branch, const Additions& additions, const Publication& publication) {
  std::map<std::string, History> histories;
  std::int64_t date = std::chrono::floor<std::chrono::milliseconds>(wall_now().time_since_epoch()).count();
  bool is_new = false;
  for (const auto& [path, addition] : additions) {
    const History& history = histories[path] = history_on(branch, path, publication);
    date = std::max(date, history.newest_date() + 1);
    is_new = is_new || !history.holds(publication.suite, publication.commit, addition.benches);
  }
  if (!is_new) return false;
  for (const auto& [path, addition] : additions) {
    histories[path].append(publication.suite, {publication.commit, date, addition.tool, addition.benches},
                           publication.repository_url, publication.keep);
    branch.write(path, histories[path].text());
  }
  return true;
}

}  // namespace

std::string objection_to_publishing(const Event& event, const std::string& main_branch) {
  switch (event.kind) {
    case EventKind::pull_request:
      return "a pull request's results are never published";
    case EventKind::push:
      return event.branch == main_branch && !event.deleted
                 ? ""
                 : fmt::format("the push is not to '{}'", log_text(main_branch));
    case EventKind::manual:
      return event.asks_to_publish ? "" : "the manual run's input 'publish' is not true";
    case EventKind::schedule:
      break;
  }
  return "";
}

Published publish(const std::vector<Entries>& entries, const Publication& publication,
                  const std::function<void(const std::string&)>& note) {
  const Additions additions = additions_of(entries, publication);
  if (additions.empty())
    throw Failure("there is no valid result to publish", "`wattmark report` shows what the store holds");
  Published result{.branch = publication.branch};
  std::set<std::string> history_paths;
  for (const auto& [path, addition] : additions) {
    history_paths.insert(path);
    result.files.push_back({path, addition.benches.size()});
  }
  std::optional<Site> site;
  if (!publication.site.empty()) {
    result.site_files = site.emplace(publication.site).files();
    result.site_folder = branch_folder(
        "--site-dir",
        publication.site_folder.value_or(prefix_of(entries.front(), publication) + "dashboard"));
  }

  PagesBranch branch(publication.checkout, publication.remote, publication.branch);
  std::map<std::string, std::uint32_t> tries_on;
  Random random(fresh_seed());
  for (result.tries = 1;; ++result.tries) {
    branch.fetch();
    // This also finds a push of ours that arrived, though its answer did not.
    if (!append_runs(branch, additions, publication)) {
      result.status = Published::Status::already_published;
      result.commit = branch.tip();
      return result;
    }
    if (site) site->put_on(branch, result.site_folder, history_paths);
    // Jekyll would leave out files whose names start with '_'.
    if (branch.tip().empty()) branch.write(".nojekyll", "");
    const std::string commit = branch.commit(
        fmt::format("Add the results of {}\n", std::string_view(publication.commit.at("id").as_string())));
    result.status = publication.dry_run ? Published::Status::planned : Published::Status::published;
    if (publication.dry_run) return result;
    result.commit = commit;
    const std::string fault = branch.push(commit);
    if (fault.empty()) return result;
    if (result.tries > max_redos || ++tries_on[branch.tip()] == max_tries_on_one_tip) {
      throw Failure(
          fmt::format("the push failed {} times: {}", result.tries, fault),
          "check that the job may write the branch (permissions: contents: write), and publish again");
    }
    note("the push was rejected; trying again on the branch's new tip");
    std::this_thread::sleep_for(from_ms(random.unit() * 50 * result.tries));
  }
}

json::object to_json(const Published& published) {
  constexpr std::array status_names{"published", "already_published", "planned", "skipped"};
  json::array files;
  for (const auto& [path, entries] : published.files)
    files.push_back(json::object{{"path", path}, {"entries", entries}});
  return {{"status", status_names.at(static_cast<std::size_t>(published.status))},
          {"reason", text_or_null(published.reason)},
          {"branch", text_or_null(published.branch)},
          {"commit", text_or_null(published.commit)},
          {"files", std::move(files)},
          {"site_folder", published.site_files > 0 ? json::value(published.site_folder) : json::value()},
          {"site_files", published.site_files},
          {"tries", published.tries}};
}

std::string to_text(const Published& published) {
  const std::string branch = log_text(published.branch);
  if (published.status == Published::Status::skipped)
    return fmt::format("Not published: {}.\n", published.reason);
  if (published.status == Published::Status::already_published)
    return fmt::format("The branch {} has these results already.\n", branch);
  std::string text = published.status == Published::Status::planned
                         ? fmt::format("Would publish to {}:\n", branch)
                         : fmt::format("Published to {} as {}:\n", branch, published.commit.substr(0, 12));
  for (const auto& [path, entries] : published.files)
    text += fmt::format("  {}: {} {}\n", log_text(path), entries, entries == 1 ? "entry" : "entries");
  if (published.site_files > 0) {
    text += fmt::format("  {}/: {}\n", published.site_folder.empty() ? "." : log_text(published.site_folder),
                        count_and_noun(published.site_files, "file"));
  }
  return text;
}

}  // namespace wattmark::ci
