#include "ingest/github/client.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <thread>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "store/import.hpp"

namespace wattmark::ingest::github {
namespace {

constexpr std::uint64_t max_page_bytes = 16 * mebibyte;
constexpr std::uint64_t max_download_bytes = 8192 * mebibyte;
constexpr std::size_t max_pages = 1000;
constexpr int max_redirects = 5;

double unix_now() {
  return to_seconds(wall_now().time_since_epoch());
}

std::optional<double> header_number(const net::Headers& headers, std::string_view name) {
  return parse_double(net::find_header(headers, name).value_or(""));
}

std::string api_message(const net::Downloaded& reply) {
  return std::string(string_member(try_parse_json(reply.body).value_or(nullptr), "message").value_or(""));
}

std::optional<double> spent_quota_reset(const net::Headers& headers) {
  return header_number(headers, "x-ratelimit-remaining") == 0.0 ? header_number(headers, "x-ratelimit-reset")
                                                                : std::nullopt;
}

// Empty unless the reply is a rate limit's. A 403 may as well be a lack of permission.
std::optional<double> limit_wait_s(const net::Downloaded& reply, double growth) {
  if (reply.status != 403 && reply.status != 429) return std::nullopt;
  if (const auto seconds = header_number(reply.headers, "retry-after")) return seconds;
  if (const auto reset = spent_quota_reset(reply.headers)) return *reset - unix_now();
  if (reply.status == 429 || lowered(api_message(reply)).find("rate limit") != std::string::npos)
    return 60 * growth;
  return std::nullopt;
}

// Of `<URL>; rel="prev", <URL>; rel="next"`. A URL may hold commas, but no angle bracket.
std::optional<std::string_view> next_link(const net::Headers& headers) {
  for (const net::Header& header : headers) {
    if (!equal_ignoring_case(header.name, "link")) continue;
    for (const std::string_view link : split(header.value, '<')) {
      const auto end = link.find('>');
      if (end != std::string_view::npos && link.find("rel=\"next\"", end) != std::string_view::npos)
        return link.substr(0, end);
    }
  }
  return std::nullopt;
}

json::value page_of(const net::Downloaded& reply) {
  auto page = try_parse_json(reply.body);
  if (!page || !page->is_object()) throw Failure("the answer is not GitHub's JSON", "check --api-url");
  return std::move(*page);
}

}  // namespace

Client::Client(Access access, const StopFlag& stop, Note note)
    : access_(std::move(access)),
      api_(net::parse_url(access_.api_url.find("://") == std::string::npos ? "https://" + access_.api_url
                                                                           : access_.api_url)),
      stop_(stop),
      note_(std::move(note)) {
  while (api_.path.ends_with('/')) api_.path.pop_back();
  if (!api_.tls && !access_.token.empty() && !net::is_loopback(api_.host))
    throw InputError("the token would go to " + api_.text() + " in the clear", "give an https:// address");
}

std::optional<json::value> Client::get(const std::string& path) {
  const Reply reply = patiently(api_.text() + path, {});
  return reply.status == 200 ? std::optional(page_of(reply)) : std::nullopt;
}

std::optional<json::array> Client::list(const std::string& path, std::string_view key) {
  json::array items;
  std::set<std::string> asked;
  for (std::string url = api_.text() + path + "?per_page=100";;) {
    if (!asked.insert(url).second || asked.size() > max_pages) throw Failure("the list's pages do not end");
    const Reply reply = patiently(url, {});
    if (reply.status != 200) return std::nullopt;
    const json::value page = page_of(reply);
    const json::value* listed = member(page, key);
    if (listed == nullptr || !listed->is_array()) throw Failure(fmt::format("the answer lists no {}", key));
    items.insert(items.end(), listed->get_array().begin(), listed->get_array().end());
    const auto link = next_link(reply.headers);
    if (!link) return items;
    const auto next = on_api_origin(*link);
    if (!next) throw Failure("the list's next page is on another host, which may not have the token");
    url = *next;
  }
}

bool Client::save(const std::string& path, const std::string& file, const std::string& sha256) {
  return patiently(api_.text() + path, {&file, sha256}).status == 200;
}

// Returns a whole 200, or the API's 404 or 410. Each try starts at the API, as a signed address lasts a
// minute.
Client::Reply Client::patiently(const std::string& url, const Target& target) {
  for (std::uint32_t tries = 1;; ++tries) {
    Reply reply = follow(url, target);
    pause(0);
    if (reply.fault.empty() && reply.status == 200 && !target.sha256.empty() &&
        store::Source::of_file(*target.file).sha256() != target.sha256) {
      reply.fault = "its SHA-256 is not the one that GitHub lists";
    }
    const bool answered = reply.fault.empty() && reply.from_api;
    if ((reply.fault.empty() && reply.status == 200) ||
        (answered && (reply.status == 404 || reply.status == 410)))
      return reply;

    const double growth = std::exp2(tries - 1);
    const double backoff_s = std::min(access_.first_pause_s * growth, 60.0);
    const auto limit_s = answered ? limit_wait_s(reply, growth) : std::nullopt;
    if (limit_s) {
      if (tries > access_.retries) throw Halt("GitHub's rate limit has not lifted", "run this again later");
      wait_out_limit(std::max(*limit_s, backoff_s));
    } else if (answered && (reply.status == 401 || reply.status == 403)) {
      throw Halt(explained(reply), "set GITHUB_TOKEN to a token that may read the repository's Actions");
    } else if (reply.too_large || (answered && reply.status < 500) || tries > access_.retries) {
      throw Failure(explained(reply) + (tries > 1 ? fmt::format(", after {} tries", tries) : ""));
    } else {
      note_(fmt::format("{}; trying again", explained(reply)));
      pause(backoff_s);
    }
  }
}

Client::Reply Client::follow(std::string url, const Target& target) {
  bool to_api = true;
  for (int redirects = 0; redirects <= max_redirects; ++redirects) {
    Reply reply = send(url, to_api, target);
    if (reply.redirect_url.empty() || !reply.fault.empty()) return reply;
    // A renamed repository answers 301 or 307. A download's 302 is a signed address, even on the API's own
    // host.
    const auto moved = on_api_origin(reply.redirect_url);
    to_api = to_api && moved && (target.file == nullptr || reply.status == 301 || reply.status == 307);
    if (!to_api && target.file == nullptr)
      throw Failure("GitHub redirects to another host, which may not have the token", "check --api-url");
    if (api_.tls && !lowered(reply.redirect_url).starts_with("https://"))
      throw Failure("GitHub redirects to an address that is not encrypted");
    url = to_api ? moved.value() : reply.redirect_url;
  }
  throw Failure("GitHub's redirects do not end");
}

Client::Reply Client::send(const std::string& url, bool to_api, const Target& target) {
  net::Download request{.url = url, .max_bytes = max_page_bytes, .follow_redirects = false, .stop = &stop_};
  if (to_api) {
    const auto reset = std::exchange(quota_resets_at_unix_, std::nullopt);
    if (reset && *reset > unix_now()) wait_out_limit(*reset - unix_now());
    request.bearer_token = access_.token;
    request.headers = {{"Accept", "application/vnd.github+json"}, {"X-GitHub-Api-Version", "2022-11-28"}};
  }
  Descriptor file;
  if (target.file != nullptr) {
    file = Descriptor(::open(target.file->c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (!file) throw system_failure("cannot write " + printable(*target.file));
    request.file = &file;
    request.max_bytes = max_download_bytes;
  }
  Reply reply{net::download(request), to_api};
  if (to_api) quota_resets_at_unix_ = spent_quota_reset(reply.headers);
  return reply;
}

// Put together from our own origin, so that no other reading of the text can name another host.
std::optional<std::string> Client::on_api_origin(std::string_view url) const {
  try {
    const net::Url other = net::parse_url(url);
    if (other.tls != api_.tls || other.host != api_.host || other.port != api_.port) return std::nullopt;
    return other.text() + other.query;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string Client::explained(const Reply& reply) const {
  const std::string who = reply.from_api ? api_.authority() : "GitHub's file store";
  if (!reply.fault.empty()) return fmt::format("the transfer from {} failed: {}", who, reply.fault);
  std::string message = reply.from_api ? api_message(reply) : "";
  if (!access_.token.empty() && message.find(access_.token) != std::string::npos) message.clear();
  return fmt::format("{} answered {}{}{}", who, reply.status, message.empty() ? "" : ": ",
                     printable(message));
}

void Client::wait_out_limit(double seconds) {
  const std::string wait = brief(from_seconds(std::ceil(seconds)));
  if (seconds > access_.max_wait_s) {
    throw Halt("GitHub's rate limit lifts in " + wait, access_.token.empty()
                                                           ? "set GITHUB_TOKEN, which has a far higher limit"
                                                           : "run this again then, or raise --max-wait");
  }
  note_(fmt::format("waiting {} for GitHub's rate limit", wait));
  pause(seconds);
}

void Client::pause(double seconds) const {
  const Instant end = steady_clock().now() + from_seconds(seconds);
  while (!stop_ && steady_clock().now() < end)
    std::this_thread::sleep_for(
        std::min<Duration>(end - steady_clock().now(), std::chrono::milliseconds(50)));
  if (stop_) throw Halt("interrupted", "run this again to go on");
}

}  // namespace wattmark::ingest::github
