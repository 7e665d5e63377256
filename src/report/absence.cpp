#include "report/absence.hpp"

#include <algorithm>

#include "planning/curves.hpp"
#include "planning/likeness.hpp"

namespace wattmark::report {
namespace {

constexpr std::string_view not_in_source = "its source does not give the figure";
constexpr std::string_view no_gpu_count = "the GPU count is unknown";

bool has_goodput_limits(const json::object& plan) {
  const json::value* limits = plan.if_contains("goodput");
  return limits != nullptr && limits->is_object() &&
         std::ranges::any_of(limits->as_object(), [](const auto& limit) { return !limit.value().is_null(); });
}

// False if Summary::unrecorded has the key, or the object that holds it.
bool is_recorded(const records::Summary& summary, std::string_view key) {
  return std::ranges::none_of(summary.unrecorded, [&](std::string_view missing) {
    return missing == key || missing == key.substr(0, key.find('.'));
  });
}

}  // namespace

std::vector<Absence> absences(const records::Point& point) {
  const records::Summary& summary = point.summary;
  std::vector<Absence> found;
  const auto check = [&](std::string_view key, const auto& figure, std::string_view reason) {
    if (figure) return;
    if (planning::is_imported(point) && reason != no_gpu_count) reason = not_in_source;
    found.push_back({key, known_counts(summary).completed == 0U ? "no request completed" : reason});
  };
  const auto check_rate = [&](std::string_view key, std::string_view per_gpu_key, std::optional<double> rate,
                              std::string_view reason) {
    check(key, rate, reason);
    check(per_gpu_key, planning::per_gpu(rate, point.deployment), rate ? no_gpu_count : reason);
  };

  constexpr std::string_view one_chunk = "no reply came in more than one chunk";
  const std::string_view no_pace = summary.itl_ms ? "no reply had two tokens that arrived apart" : one_chunk;
  check("ttft_ms", summary.ttft_ms, "the replies were not streamed");
  check("tpot_ms", summary.tpot_ms, no_pace);
  check("itl_ms", summary.itl_ms, one_chunk);
  check("e2e_ms", summary.e2e_ms, "no reply had any output");
  check("interactivity_tokens_per_s", summary.interactivity_tokens_per_s, no_pace);

  constexpr std::string_view untimed = "the run took no measurable time";
  const std::string_view no_input = summary.input_tokens ? untimed : "nothing counted the input tokens";
  const std::string_view no_output = summary.output_tokens ? untimed : "nothing counted the output tokens";
  check("requests_per_s", summary.requests_per_s, untimed);
  check_rate("input_tokens_per_s", "input_tokens_per_s_per_gpu", summary.input_tokens_per_s, no_input);
  check_rate("output_tokens_per_s", "output_tokens_per_s_per_gpu", summary.output_tokens_per_s, no_output);
  check_rate("total_tokens_per_s", "total_tokens_per_s_per_gpu", summary.total_tokens_per_s,
             summary.input_tokens ? no_output : no_input);
  check("steady_state", summary.steady_state, "the full load was not on for long enough");
  check("goodput_requests_per_s", summary.goodput_requests_per_s,
        has_goodput_limits(point.plan) ? "the replies were not streamed" : "no goodput limits were set");
  return found;
}

std::string_view why_absent(const records::Point& point, std::string_view key) {
  for (const Absence& absence : absences(point)) {
    if (absence.key == key) return absence.reason;
  }
  return not_in_source;
}

KnownCounts known_counts(const records::Summary& summary) {
  const auto known = [&](std::string_view key, std::uint64_t count) {
    return is_recorded(summary, key) ? std::optional(count) : std::nullopt;
  };
  const auto& [sent, completed, failed, unfinished] = summary.requests;
  return {known("requests.sent", sent), known("requests.completed", completed),
          known("requests.failed", failed), known("requests.unfinished", unfinished)};
}

}  // namespace wattmark::report
