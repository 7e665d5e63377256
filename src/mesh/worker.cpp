#include "mesh/worker.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/random.hpp"

namespace wattmark::mesh {

Worker::Worker(WorkerSpec given, Facts learned, std::optional<int> dp_rank,
               std::shared_ptr<const net::Route> way, std::shared_ptr<WorkerState> kept)
    : spec(std::move(given)),
      facts(std::move(learned)),
      rank(dp_rank),
      name(spec.url.text() + (rank ? "@" + std::to_string(*rank) : "")),
      route(std::move(way)),
      state(std::move(kept)) {
  constexpr std::size_t points_per_worker = 150;
  Random points(std::hash<std::string>()(name));
  while (ring_points.size() < points_per_worker) ring_points.push_back(points.next());
  std::ranges::sort(ring_points);

  const std::string head = route->request_head("", spec.url.path, key_headers(spec));
  const std::size_t target_end = head.find(" HTTP/1.1");
  before_target_ = head.substr(0, target_end);
  after_target_ = head.substr(target_end);
}

bool Worker::lists(std::string_view model) const {
  return std::ranges::find(facts.models, model) != facts.models.end();
}

void Worker::append_head(std::string& out, std::string_view method, std::string_view target,
                         std::string_view client_authorization) const {
  out.append(method).append(before_target_).append(target).append(after_target_);
  if (client_authorization.empty() || !spec.api_key.empty() || !spec.url.credentials.empty()) return;
  out.append("Authorization: ").append(client_authorization).append("\r\n");
}

net::Headers key_headers(const WorkerSpec& spec) {
  return spec.api_key.empty() ? net::Headers() : net::Headers{{"Authorization", "Bearer " + spec.api_key}};
}

net::Url parse_worker_url(std::string_view text) {
  net::Url url = net::parse_url(text);
  if (!url.query.empty())
    throw InputError("a worker's URL cannot have a query", "remove it from " + url.text());
  while (url.path.ends_with('/')) url.path.pop_back();
  if (url.path.ends_with("/v1")) url.path.resize(url.path.size() - 3);
  return url;
}

Lease Lease::uncounted(const Worker& worker) {
  Lease lease;
  lease.worker_ = worker.shared_from_this();
  return lease;
}

Lease& Lease::operator=(Lease&& other) noexcept {
  release();
  worker_ = std::move(other.worker_);
  counted_ = std::exchange(other.counted_, false);
  return *this;
}

void Lease::release() {
  if (std::exchange(counted_, false)) --worker_->state->load;
}

}  // namespace wattmark::mesh
