#include "report/peers/output_file.hpp"

#include <fcntl.h>

#include <cerrno>
#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"

namespace wattmark::report {

OutputFile::OutputFile(std::string path, Mode mode) : path_(std::move(path)) {
  std::error_code ignored;  // Opening says what is wrong.
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored);
  file_ = Descriptor(::open(
      path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (mode == Mode::append ? O_APPEND : O_TRUNC), 0666));
  if (!file_) throw system_failure("cannot write " + printable(path_));
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw system_failure("cannot write " + printable(path_));
    if (written > 0) bytes.remove_prefix(written);
  }
}

bool OutputFile::empty() const {
  return ::lseek(file_.get(), 0, SEEK_END) <= 0;
}

}  // namespace wattmark::report
