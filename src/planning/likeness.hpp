#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planning/places.hpp"
#include "records/curve_key.hpp"

// Which points are alike enough to share a chart, a curve or a load level. Each split keeps the order of
// `places` within its parts.
namespace wattmark::planning {

bool is_imported(const records::Point& point);
bool is_agentic(const records::WorkloadShape& workload);
bool gpus_known(const records::Deployment& deployment);

// Summary::interactivity_basis or, where the point has no interactivity, the one usual for its workload.
std::string_view interactivity_basis(const records::Point& point);

// Its run's date if it was imported, else when it began. Empty if its source gave neither.
std::optional<WallTime> date_of(const records::Point& point);

// Every place, the oldest point first.
Places oldest_first(Points points, const std::function<bool(const records::Point&)>& admits = nullptr);

// One model, workload and definition of interactivity; all measured or all simulated; with the GPU count
// known for all or for none. Measured come before simulated.
std::vector<Places> split_into_groups(Points points, const Places& places);
// A different label for each.
std::vector<std::string> group_labels(Points points, const std::vector<Places>& groups);

// Within a group: one records::curve_key() and kind of loop. Own and imported points stay apart, as does each
// unofficial run.
std::vector<Places> split_into_lines(Points points, const Places& places);

// Within a group: each line of imported points, and each case and deployment of own ones.
std::vector<Places> split_into_curves(Points points, const Places& places);

// Within a curve, from the lightest load.
std::vector<Places> split_into_levels(Points points, const Places& places);

}  // namespace wattmark::planning
