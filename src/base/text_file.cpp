#include "base/text_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace wattmark {
namespace {

std::string read_bytes(const std::string& path, std::size_t max_bytes) {
  const auto unreadable = [&] {
    return InputError({path}, "cannot read the file: " + errno_text(errno),
                      "check the path and its permissions");
  };
  const auto too_large = [&] {
    return InputError({path},
                      fmt::format("the file is larger than the limit of {} MiB", max_bytes / mebibyte),
                      "split it, or check that it is the file you meant");
  };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw unreadable();
  if (static_cast<std::size_t>(status.st_size) > max_bytes) throw too_large();

  std::string bytes;
  bytes.reserve(status.st_size);
  std::array<char, 65536> block{};
  while (true) {
    const auto count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0) throw unreadable();
    if (bytes.size() + count > max_bytes) throw too_large();  // A pipe has no size up front.
    bytes.append(block.data(), count);
  }
}

const char* utf16_encoding_of(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

std::string utf8_from(const char* encoding, std::string bytes, const std::string& path) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = ::iconv_open("UTF-8", encoding);
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  if (in_left != 0)
    throw InputError({path}, "the file is neither UTF-8 nor whole UTF-16", "save it as UTF-8");
  text.resize(text.size() - out_left);
  return text;
}

void unify_line_ends(std::string& text) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t i = kept; i < text.size(); ++i) {
    if (text[i] == '\r' && i + 1 < text.size() && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

void require_utf8(std::string_view text, const std::string& path) {
  for (std::size_t at = 0; at < text.size();) {
    utf8proc_int32_t code = static_cast<unsigned char>(text[at]);
    utf8proc_ssize_t length = 1;
    if (code >= 0x80) {
      length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                                static_cast<utf8proc_ssize_t>(text.size() - at), &code);
    }
    if (length <= 0 || code == 0) {
      const auto line = static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')) + 1;
      throw InputError({path, line},
                       fmt::format("byte 0x{:02X} is not UTF-8 text", static_cast<unsigned char>(text[at])),
                       "save the file as UTF-8; unpack it first if it is compressed");
    }
    at += length;
  }
}

}  // namespace

std::string read_text_file(const std::string& path, std::size_t max_bytes) {
  std::string text = read_bytes(path, max_bytes);
  if (const char* encoding = utf16_encoding_of(text)) text = utf8_from(encoding, std::move(text), path);
  while (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  unify_line_ends(text);
  if (text.ends_with('\x1A')) text.pop_back();  // DOS's end-of-file mark.
  require_utf8(text, path);
  return text;
}

void for_each_line(std::string_view text, const std::function<void(std::string_view, std::size_t)>& visit) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const auto end = std::min(text.find('\n'), text.size());
    std::string_view line = text.substr(0, end);
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);  // Left where two files were joined.
    line = trimmed(line);
    if (!line.empty()) visit(line, number);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

void write_file(const std::string& path, std::string_view content) {
  std::error_code ignored;  // open() below reports what matters.
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), ignored);
  const std::string draft = fmt::format("{}.{}.part", path, ::getpid());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  while (file && !content.empty()) {
    const auto count = ::write(file.get(), content.data(), content.size());
    if (count < 0) break;
    content.remove_prefix(count);
  }
  if (!file || !content.empty() || ::rename(draft.c_str(), path.c_str()) != 0) {
    const std::string cause = errno_text(errno);
    ::unlink(draft.c_str());
    throw Failure(fmt::format("cannot write {}: {}", path, cause),
                  "check the folder's permissions and free space");
  }
}

}  // namespace wattmark
