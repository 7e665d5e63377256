#include "report/summary_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/write_all.hpp"
#include "report/job_summary.hpp"

namespace wattmark::report {

void append_to_summary_file(const std::string& path,
                            const std::function<std::string(std::size_t)>& text_within) {
  const auto failure = [&] { return system_failure("cannot write the job summary to " + printable(path)); };
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file) throw failure();
  const std::size_t used = std::clamp<off_t>(::lseek(file.get(), 0, SEEK_END), 0, max_summary_bytes - 1);
  const std::string text = text_within(max_summary_bytes - used - 1);
  if (!text.empty() && !write_all(file, (used > 0 ? "\n" : "") + text)) throw failure();
}

}  // namespace wattmark::report
