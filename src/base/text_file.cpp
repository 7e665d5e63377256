#include "base/text_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "base/descriptor.hpp"
#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/write_all.hpp"

namespace wattmark {
namespace {

std::string read_bytes(const std::string& path, std::size_t max_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw file_unreadable(path);
  if (static_cast<std::size_t>(status.st_size) > max_bytes) throw file_too_large(path, max_bytes);

  std::string bytes;
  std::array<char, 65536> block{};
  while (true) {
    const auto count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw file_unreadable(path);
    const std::string_view piece(block.data(), count);
    if (bytes.empty()) {
      refuse_other_formats(piece, path);  // Before gigabytes of an archive are read.
      bytes.reserve(status.st_size);
    }
    // A pipe has no size up front.
    if (bytes.size() + piece.size() > max_bytes) throw file_too_large(path, max_bytes);
    bytes += piece;
  }
}

}  // namespace

std::string read_text_file(const std::string& path, std::size_t max_bytes) {
  return decoded_text(read_bytes(path, max_bytes), path);
}

void for_each_line(std::string_view text, const std::function<void(std::string_view, std::size_t)>& visit) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const auto end = std::min(text.find('\n'), text.size());
    // A mark is left where two files were joined.
    const std::string_view line = trimmed(without_byte_order_mark(text.substr(0, end)));
    if (!line.empty()) visit(line, number);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

void write_file(const std::string& path, std::string_view content) {
  std::error_code ignored;  // open() below reports what matters.
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  const std::string draft = fmt::format("{}.{}.part", path, ::getpid());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file || !write_all(file, content) || ::rename(draft.c_str(), path.c_str()) != 0) {
    const std::string cause = errno_text(errno);
    ::unlink(draft.c_str());
    throw Failure(fmt::format("cannot write {}: {}", path, cause),
                  "check the folder's permissions and free space");
  }
}

}  // namespace wattmark
