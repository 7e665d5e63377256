#include "base/text_stream.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/encoding.hpp"
#include "base/error.hpp"

namespace wattmark {
namespace {

// Small enough to stay in a core's cache while it is parsed.
constexpr std::size_t stream_block_bytes = std::size_t{256} << 10;

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++count;
  return count;
}

}  // namespace

TextStream::TextStream(const std::string& path, std::uint64_t max_bytes)
    : name_(path), file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)), max_bytes_(max_bytes) {
  struct stat status {};
  if (!file_ || ::fstat(file_.get(), &status) != 0) throw file_unreadable(name_);
  if (static_cast<std::uint64_t>(status.st_size) > max_bytes_) refuse_size();
  can_rewind_ = S_ISREG(status.st_mode);
}

TextStream::TextStream(std::string name, std::string_view bytes, std::uint64_t max_bytes)
    : name_(std::move(name)), bytes_(bytes), max_bytes_(max_bytes) {
  if (bytes.size() > max_bytes_) refuse_size();
}

void TextStream::refuse_size() const {
  throw file_too_large(name_, max_bytes_);
}

void TextStream::rewind() {
  if (file_ && ::lseek(file_.get(), 0, SEEK_SET) != 0) throw file_unreadable(name_);
  offset_ = 0;
  after_return_ = false;
  encoding_ = Encoding::unknown;
  undecoded_.clear();
  partial_line_.clear();
  first_line_ = next_line_ = 1;
}

bool TextStream::append_bytes(std::string& out) {
  const std::size_t start = out.size();
  if (file_) {
    out.resize(start + stream_block_bytes);
    std::size_t end = start;
    while (end < out.size()) {
      const auto count = ::read(file_.get(), out.data() + end, out.size() - end);
      if (count == 0) break;
      if (count < 0 && errno != EINTR) throw file_unreadable(name_);
      if (count > 0) end += static_cast<std::size_t>(count);
    }
    out.resize(end);
  } else {
    out += bytes_.substr(offset_, stream_block_bytes);
  }
  offset_ += out.size() - start;
  if (offset_ > max_bytes_) refuse_size();  // A pipe has no size up front.
  return out.size() > start;
}

void TextStream::detect_encoding() {
  refuse_other_formats(undecoded_, name_);
  const ByteOrder order = utf16_order_of(undecoded_);
  encoding_ = order == ByteOrder::little ? Encoding::utf16_little
              : order == ByteOrder::big  ? Encoding::utf16_big
                                         : Encoding::utf8;
  if (encoding_ == Encoding::utf8 && undecoded_.find('\0') < 64) {
    throw InputError({name_}, "the file is not UTF-8 or UTF-16 text",
                     "check that it is the file you meant, and is whole");
  }
}

void TextStream::append_from_utf16(std::string& out) {
  decode_utf16(undecoded_, encoding_ == Encoding::utf16_big ? ByteOrder::big : ByteOrder::little, out);
}

void TextStream::unify_line_ends(std::string& text, std::size_t from) {
  wattmark::unify_line_ends(text, from, after_return_);
}

bool TextStream::append_text(std::string& out) {
  const std::size_t start = out.size();
  if (!append_bytes(encoding_ == Encoding::utf8 ? out : undecoded_)) return false;
  const bool first = encoding_ == Encoding::unknown;
  if (first) detect_encoding();
  if (encoding_ != Encoding::utf8) {
    append_from_utf16(out);
  } else if (first) {
    out = std::exchange(undecoded_, {});
  }
  if (first) out.erase(0, out.size() - without_byte_order_mark(out).size());
  unify_line_ends(out, start);
  return true;
}

bool TextStream::read(std::string& block) {
  first_line_ = next_line_;
  block = partial_line_;
  partial_line_.clear();
  for (std::size_t searched = block.size(); append_text(block); searched = block.size()) {
    const std::size_t first_end = block.find('\n', searched);
    if (std::min(first_end, block.size()) > max_line_bytes) {
      throw InputError({name_, first_line_}, "the line is longer than the limit of 1 MiB",
                       "check that it is the file you meant");
    }
    if (first_end == std::string::npos) continue;
    const std::size_t end = block.rfind('\n') + 1;
    partial_line_.assign(block, end);
    block.resize(end);
    next_line_ += count_line_ends(block);
    make_spaces_plain(block);
    return true;
  }
  if (block.ends_with('\x1A')) block.pop_back();  // DOS's end-of-file mark.
  make_spaces_plain(block);
  return !block.empty();
}

}  // namespace wattmark
