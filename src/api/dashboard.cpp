#include "api/dashboard.hpp"

#include <utility>

#include "api/assets.hpp"
#include "api/refusal.hpp"
#include "api/route.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "store/location.hpp"

namespace wattmark::api {
namespace {

// Should stored text ever be taken for markup, it can neither run nor call out.
constexpr const char* content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

net::HttpResponse json_reply(const json::value& body, int status = 200) {
  return {.status = status, .headers = {{"Content-Type", "application/json"}}, .body = compact_json(body)};
}

net::HttpResponse error_reply(int status, std::string_view problem, std::string_view remedy) {
  json::object error{{"problem", problem}, {"remedy", remedy}};
  return json_reply(json::object{{"error", std::move(error)}}, status);
}

}  // namespace

Dashboard::Dashboard(Settings settings, HostGuard guard)
    : results_(std::move(settings)), guard_(std::move(guard)) {
  // A URL of any other kind is not a file that a run may yet create, and the store words the refusal.
  const std::string& location = results_.settings().store_location;
  if (location.find("://") != std::string::npos && !store::is_postgres(location)) {
    const store::Store refused(location, store::Access::read_only);
  }
  results_.refresh();
  prepare();
}

void Dashboard::prepare() {
  prepared_revision_ = results_.revision();
  try {
    for (const char* target : {"/ci/regressions", "/ci/best", "/runs?limit=1"})
      answer_target(results_, target);
  } catch (const std::exception&) {
    // Whoever asks for that answer is told why there is none.
  }
}

void Dashboard::keep_ready(Instant now) {
  if (now < next_look_) return;
  // Each look at PostgreSQL is a new connection.
  next_look_ = now + std::chrono::seconds(store::is_postgres(results_.settings().store_location) ? 30 : 1);
  try {
    results_.refresh();
  } catch (const std::exception&) {
    return;
  }
  // While a run is writing, the processor is better left to it.
  const bool at_rest = std::exchange(revision_at_last_look_, results_.revision()) == results_.revision();
  if (at_rest && prepared_revision_ != results_.revision()) prepare();
}

net::HttpResponse Dashboard::answer(const net::HttpRequest& request) {
  net::HttpResponse response;
  try {
    response = route(request);
  } catch (const NotFound& error) {
    response = error_reply(404, error.problem(), error.remedy());
  } catch (const InputError& error) {
    response = error_reply(error.where().file.empty() ? 400 : 500, error.problem(), error.remedy());
  } catch (const Error& error) {
    response = error_reply(500, error.problem(), error.remedy());
  } catch (const std::exception& error) {
    response = error_reply(500, printable(error.what()), "");
  }
  response.headers.insert(response.headers.end(), {{"Content-Security-Policy", content_security_policy},
                                                   {"X-Content-Type-Options", "nosniff"},
                                                   {"Cross-Origin-Resource-Policy", "same-origin"},
                                                   {"Referrer-Policy", "no-referrer"},
                                                   {"Cache-Control", "no-store"}});
  return response;
}

net::HttpResponse Dashboard::route(const net::HttpRequest& request) {
  if (!guard_.admits(request)) {
    return error_reply(
        403, "the Host header does not name this machine",
        "open the address that `wattmark serve` printed, or start it with --host to serve others");
  }
  if (request.method != "GET" && request.method != "HEAD") {
    auto refusal = error_reply(405, "the dashboard is read-only", "use GET");
    refusal.headers.push_back({"Allow", "GET, HEAD"});
    return refusal;
  }

  const auto path = request.path();
  if (path.starts_with(route_prefix))
    return json_reply(answer_target(results_, std::string_view(request.target).substr(route_prefix.size())));
  if (path == "/zh/") return {.status = 308, .headers = {{"Location", "../zh"}}};
  if (const auto asset = find_asset(path)) {
    return {.headers = {{"Content-Type", std::string(asset->content_type)}},
            .body = std::string(asset->bytes)};
  }
  return error_reply(404, "there is no such page",
                     "the dashboard is at / and /api/v1/openapi.json lists the routes");
}

}  // namespace wattmark::api
