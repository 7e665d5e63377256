#include "report/peers/output_file.hpp"

#include <fcntl.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/write_all.hpp"

namespace wattmark::report {

OutputFile::OutputFile(std::string path, Mode mode) : path_(std::move(path)) {
  std::error_code ignored;  // Opening says what is wrong.
  std::filesystem::create_directories(std::filesystem::path(path_).parent_path(), ignored);
  file_ = Descriptor(::open(
      path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (mode == Mode::append ? O_APPEND : O_TRUNC), 0666));
  if (!file_) throw system_failure("cannot write " + printable(path_));
}

void OutputFile::write(std::string_view bytes) {
  if (!write_all(file_, bytes)) throw system_failure("cannot write " + printable(path_));
}

bool OutputFile::empty() const {
  return ::lseek(file_.get(), 0, SEEK_END) <= 0;
}

}  // namespace wattmark::report
