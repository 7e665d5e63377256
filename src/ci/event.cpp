#include "ci/event.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/text_file.hpp"

namespace wattmark::ci {
namespace {

// GitHub sends no payload above 25 MB.
constexpr std::size_t max_event_bytes = 32 * mebibyte;

json::value read_json_file(const std::string& path, const char* remedy) {
  const std::string text = read_text_file(path, max_event_bytes);
  if (trimmed(text).empty()) throw InputError({path}, "the file is empty", remedy);
  return parse_json(text, {path, 1});
}

const json::value& inside(const json::value& object, std::string_view key) {
  static const json::value null;
  const json::value* found = member(object, key);
  return found != nullptr ? *found : null;
}

std::string text_inside(const json::value& object, std::string_view key) {
  return std::string(string_member(object, key).value_or(""));
}

// It goes on git's command line. A new branch's "before" is all zeros.
std::string commit_inside(const json::value& object, std::string_view key) {
  std::string id = text_inside(object, key);
  const bool valid = id.find_first_not_of("0123456789abcdef") == std::string::npos &&
                     id.find_first_not_of('0') != std::string::npos;
  return valid ? id : "";
}

bool is_approval(const json::value& review) {
  return equal_ignoring_case(text_inside(review, "state"), "approved");
}

std::string name_from_payload(const json::value& payload) {
  const auto has = [&](std::string_view key) { return payload.get_object().contains(key); };
  if (has("pull_request")) return has("review") ? "pull_request_review" : "pull_request";
  if (has("schedule")) return "schedule";
  if (has("after")) return "push";
  // The events of workflow runs and deployments name a workflow too, but have an action.
  return has("inputs") || (has("workflow") && !has("action")) ? "workflow_dispatch" : "";
}

void read_pull_request(const json::value& payload, Event& event) {
  const json::value& request = inside(payload, "pull_request");
  event.kind = EventKind::pull_request;
  event.action = text_inside(payload, "action");
  event.branch = text_inside(inside(request, "base"), "ref");
  event.base_commit = commit_inside(inside(request, "base"), "sha");
  event.head_commit = commit_inside(inside(request, "head"), "sha");
  event.closed = event.action == "closed" || text_inside(request, "state") == "closed";
  event.draft = inside(request, "draft") == true;
  event.approves = event.is_review && event.action == "submitted" && is_approval(inside(payload, "review"));
  if (const json::array* labels = inside(request, "labels").if_array()) {
    for (const json::value& label : *labels) event.labels.push_back(text_inside(label, "name"));
  }
  if (event.action == "labeled") event.labels.push_back(text_inside(inside(payload, "label"), "name"));
}

void read_push(const json::value& payload, Event& event) {
  constexpr std::string_view branches = "refs/heads/";
  const std::string ref = text_inside(payload, "ref");
  event.kind = EventKind::push;
  if (ref.starts_with(branches)) event.branch = ref.substr(branches.size());
  event.base_commit = commit_inside(payload, "before");
  event.head_commit = commit_inside(payload, "after");
  event.head = inside(payload, "head_commit");
  event.deleted = inside(payload, "deleted") == true;
}

}  // namespace

const std::vector<std::string>& event_kind_names() {
  static const std::vector<std::string> names{"pull_request", "push", "schedule", "manual"};
  return names;
}

Event read_event(const std::string& path, std::string name) {
  constexpr const char* remedy = "give the file that GITHUB_EVENT_PATH names";
  const json::value payload = read_json_file(path, remedy);
  if (!payload.is_object()) throw InputError({path}, "an event must be a JSON object", remedy);
  if (name.empty()) name = name_from_payload(payload);
  if (name.empty()) throw InputError({path}, "the kind of this event cannot be told", "add --event-name");
  const auto require = [&](bool present, const char* key) {
    if (!present) throw InputError({path}, fmt::format("this {} event has no '{}'", name, key), remedy);
  };

  Event event{.default_branch = text_inside(inside(payload, "repository"), "default_branch"),
              .is_review = name == "pull_request_review"};
  if (name == "pull_request" || name == "pull_request_target" || event.is_review) {
    read_pull_request(payload, event);
    require(!event.branch.empty(), "pull_request.base.ref");
    require(!event.action.empty(), "action");
  } else if (name == "push") {
    read_push(payload, event);
    require(!text_inside(payload, "ref").empty(), "ref");
  } else if (name == "schedule") {
    event.kind = EventKind::schedule;
  } else if (name == "workflow_dispatch") {
    const json::value& asked = inside(inside(payload, "inputs"), "publish");
    event.asks_to_publish = asked == true || asked == "true";
  } else {
    throw InputError(
        {path}, fmt::format("there are no rules for a '{}' event", log_text(name)),
        "start the workflow on pull_request, pull_request_review, push, schedule or workflow_dispatch");
  }
  return event;
}

bool read_approval(const std::string& path) {
  constexpr const char* remedy =
      "give the output of: gh api --paginate --slurp repos/OWNER/NAME/pulls/N/reviews";
  const json::value document = read_json_file(path, remedy);
  if (!document.is_array()) throw InputError({path}, "the reviews must be a JSON list", remedy);
  bool approved = false;
  for (const json::value& page : document.get_array()) {
    for (const json::value& review : page.is_array() ? page.get_array() : json::array(1, page)) {
      if (!string_member(review, "state")) throw InputError({path}, "a review has no 'state'", remedy);
      approved = approved || is_approval(review);
    }
  }
  return approved;
}

std::string log_text(std::string_view text) {
  std::string line = printable(text, 200);
  // The runner obeys this older form anywhere in a line.
  for (auto at = line.find("##["); at != std::string::npos; at = line.find("##[", at))
    line.insert(at + 2, " ");
  return line;
}

}  // namespace wattmark::ci
