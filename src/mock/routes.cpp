#include "mock/routes.hpp"

#include "mock/generation.hpp"
#include "mock/replies.hpp"
#include "mock/status.hpp"

namespace wattmark::mock {
namespace {

class WorkerRoutes final : public net::Responder {
 public:
  WorkerRoutes(Engine& engine, net::Reply& reply)
      : engine_(engine), reply_(reply), generation_(engine, reply) {
    ++engine_.connections;
  }

  void on_request(const net::HttpRequest& request, Instant arrived) override {
    const std::string_view path = request.path();
    const bool post = request.method == "POST";
    if (const auto endpoint = endpoint_at(path))
      return post ? generation_.start(request, *endpoint, arrived)
                  : reply_.send(error_reply(405, "use POST"));
    if (path == "/fault") return reply_.send(post ? switch_fault(request.body, arrived) : fault_reply());
    if (path == "/flush_cache") {
      for (Rank& rank : engine_.ranks) rank.scheduler.cache().clear();
      return reply_.send({200, reply_headers("application/json"), R"({"status":"ok"})"});
    }
    const auto status = status_reply(engine_, path);
    reply_.send(status ? *status : error_reply(404, "no such route"));
  }

 private:
  net::HttpResponse fault_reply() const {
    return {200, reply_headers("application/json"), fault_json(engine_.options.fault)};
  }

  net::HttpResponse switch_fault(std::string_view body, Instant now) {
    try {
      engine_.options.fault = read_fault(body);
    } catch (const Refusal& refusal) {
      return error_reply(refusal.status, refusal.what());
    }
    for (Generation* generation : engine_.generations) generation->follow_fault(now);
    return fault_reply();
  }

  Engine& engine_;
  net::Reply& reply_;
  Generation generation_;
};

class BootstrapRoutes final : public net::Responder, Transfers::Party {
 public:
  BootstrapRoutes(Engine& engine, net::Reply& reply) : engine_(engine), reply_(reply) {}
  ~BootstrapRoutes() override {
    if (waiting_) engine_.transfers.withdraw(key_);
  }

  void on_request(const net::HttpRequest& request, Instant arrived) override {
    const std::string_view path = request.path(), body = request.body;
    if (path == "/query") return reply_.send(query_reply(engine_));
    if (path == "/health") return reply_.send(*status_reply(engine_, path));
    const std::size_t key_end = body.find('\n');
    if (path != claim_path || key_end == std::string_view::npos)
      return reply_.send(error_reply(404, "no such route on the bootstrap port"));
    key_ = body.substr(0, key_end);
    waiting_ = true;
    const bool may_wait = engine_.options.protocol != Protocol::atom;
    engine_.transfers.claim(key_, body.substr(key_end + 1), may_wait, *this, arrived);
  }

 private:
  void on_outcome(const Outcome& outcome, Instant /*now*/) override {
    waiting_ = false;
    thread_local net::HttpResponse response{.headers = {{std::string(claim_header), "1"}}};
    response.status = outcome.status;
    response.body = outcome.cached_tokens ? std::to_string(*outcome.cached_tokens) : outcome.problem;
    reply_.send(response);
  }

  Engine& engine_;
  net::Reply& reply_;
  std::string key_;
  bool waiting_ = false;
};

}  // namespace

std::unique_ptr<net::Responder> make_worker_routes(Engine& engine, net::Reply& reply) {
  return std::make_unique<WorkerRoutes>(engine, reply);
}

std::unique_ptr<net::Responder> make_bootstrap_routes(Engine& engine, net::Reply& reply) {
  return std::make_unique<BootstrapRoutes>(engine, reply);
}

}  // namespace wattmark::mock
