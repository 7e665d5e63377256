#include "sweep/new_run.hpp"

#include <fmt/core.h>

#include "base/compact_time.hpp"
#include "base/random.hpp"

namespace wattmark::sweep {

records::Run new_run(const matrix::Host& host) {
  const WallTime now = std::chrono::floor<std::chrono::milliseconds>(wall_now());
  const matrix::Origin origin = matrix::origin_of(host);
  // Its points join the curves of earlier commands, and replace none.
  records::Run run{.id = fmt::format("{}-{:08x}", compact_time(iso_utc(now)), fresh_seed() & 0xffffffff),
                   .date = now,
                   .url = origin.run_url,
                   .commit = origin.commit,
                   .append_only = true};
  for (const char* name :
       {"GITHUB_HEAD_REF", "GITHUB_REF_NAME", "CI_COMMIT_REF_NAME", "BUILDKITE_BRANCH", "GIT_BRANCH"}) {
    if (run.branch.empty()) run.branch = host.variable(name);
  }
  return run;
}

}  // namespace wattmark::sweep
