#pragma once

#include "api/route.hpp"

// Each is defined in the file of its name.
namespace wattmark::api {

Routes general_routes();
Routes ci_routes();
Routes frontier_routes();
Routes live_routes();
Routes planning_routes();
Routes point_routes();
Routes sizing_routes();
Routes telemetry_routes();

}  // namespace wattmark::api
