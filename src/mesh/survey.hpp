#pragma once

#include <functional>

#include "mesh/forwarded.hpp"
#include "mesh/lane.hpp"

namespace wattmark::mesh {

// Puts one question to several servers at once, and makes one reply of their answers.
class Survey final : Link::Owner {
 public:
  using Done = std::function<void(const net::HttpResponse&)>;

  Survey(Lane& lane, Done done) : lane_(lane), done_(std::move(done)) {}

  void get_loads(const Forwarded& client);
  void flush_caches(const Forwarded& client);
  void get_engine_metrics(const Forwarded& client);
  void get_model_info(const Forwarded& client);

 private:
  using Conclude = net::HttpResponse (Survey::*)() const;

  std::vector<const Worker*> servers();
  void ask(Candidates servers, std::string_view method, std::string_view path, const Forwarded& client,
           Conclude conclude);
  void on_progress() override;

  net::HttpResponse loads_reply() const;
  net::HttpResponse flush_reply() const;
  net::HttpResponse engine_metrics_reply() const;
  net::HttpResponse model_info_reply() const;

  Lane& lane_;
  Done done_;
  Conclude conclude_ = nullptr;
  std::vector<LinkPool::Handle> links_;
};

}  // namespace wattmark::mesh
