#pragma once

#include "mesh/commons.hpp"
#include "net/http.hpp"

// The routes that the router answers from what it knows.
namespace wattmark::mesh {

net::HttpResponse readiness(const Commons& commons);
net::HttpResponse generation_health(const Commons& commons);
net::HttpResponse list_models(const Commons& commons);
net::HttpResponse server_info(const Commons& commons);

net::HttpResponse list_workers(const Commons& commons);
net::HttpResponse show_worker(const Commons& commons, std::string_view id);
net::HttpResponse add_worker(Commons& commons, std::string_view body);
net::HttpResponse amend_worker(Commons& commons, std::string_view id, std::string_view body);
net::HttpResponse remove_worker(Commons& commons, std::string_view id);

}  // namespace wattmark::mesh
