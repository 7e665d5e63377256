#include "base/encoding.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/text_file.hpp"

namespace wattmark {
namespace {

using namespace std::string_view_literals;

struct OtherFormat {
  std::string_view magic;
  const char* name;
  const char* remedy;
};

constexpr const char* export_the_sheet = "save the sheet as CSV in UTF-8";
constexpr std::array other_formats{
    OtherFormat{"\x1F\x8B"sv, "compressed with gzip", "unpack it with gunzip"},
    OtherFormat{"\x28\xB5\x2F\xFD"sv, "compressed with zstd", "unpack it with unzstd"},
    OtherFormat{"\xFD\x37zXZ\0"sv, "compressed with xz", "unpack it with unxz"},
    OtherFormat{"BZh91AY&SY"sv, "compressed with bzip2", "unpack it with bunzip2"},
    OtherFormat{"PK\x03\x04"sv, "a zip archive", "unpack it, and give the file inside"},
    OtherFormat{"\xD0\xCF\x11\xE0"sv, "an .xls workbook or another office document", export_the_sheet},
    OtherFormat{"PAR1\x15"sv, "a Parquet table", "export it as JSON lines or CSV"},
    OtherFormat{"%PDF-"sv, "a PDF document", "give the file that it was printed from"},
    OtherFormat{"{\\rtf"sv, "rich text (RTF)", "save it as plain text in UTF-8"},
    OtherFormat{"\xFF\xFE\0\0"sv, "UTF-32", "save it as UTF-8"},
    OtherFormat{"\0\0\xFE\xFF"sv, "UTF-32", "save it as UTF-8"},
};

// The length of the leading run of ASCII without NUL, to the last whole eight bytes.
std::size_t plain_ascii_bytes(const char* text, std::size_t size) {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= size; at += sizeof word) {
    std::memcpy(&word, text + at, sizeof word);
    if (((word | (word - ones)) & (ones << 7)) != 0) break;
  }
  return at;
}

void replace_with_space(std::string& text, std::string_view from) {
  std::size_t kept = text.find(from);
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size();) {
    at += from.size();
    const std::size_t end = std::min(text.find(from, at), text.size());
    text[kept++] = ' ';
    std::char_traits<char>::move(text.data() + kept, text.data() + at, end - at);
    kept += end - at;
    at = end;
  }
  text.resize(kept);
}

// False if UTF-16 ends inside a character.
bool decode_in_place(std::string& text) {
  std::string undecoded;
  if (const ByteOrder order = utf16_order_of(text); order != ByteOrder::not_utf16) {
    undecoded = std::exchange(text, {});
    text.reserve(undecoded.size() / 2);
    decode_utf16(undecoded, order, text);
  }
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  bool after_return = false;
  unify_line_ends(text, 0, after_return);
  return undecoded.empty();
}

}  // namespace

ByteOrder utf16_order_of(std::string_view first_bytes) {
  if (first_bytes.size() < 2) return ByteOrder::not_utf16;
  if (first_bytes.starts_with("\xFF\xFE") || (first_bytes[0] != 0 && first_bytes[1] == 0))
    return ByteOrder::little;
  if (first_bytes.starts_with("\xFE\xFF") || (first_bytes[0] == 0 && first_bytes[1] != 0))
    return ByteOrder::big;
  return ByteOrder::not_utf16;
}

void decode_utf16(std::string& bytes, ByteOrder order, std::string& out) {
  const auto unit_at = [&](std::size_t at) {
    const int first = static_cast<unsigned char>(bytes[at]);
    const int second = static_cast<unsigned char>(bytes[at + 1]);
    return order == ByteOrder::big ? first << 8 | second : second << 8 | first;
  };
  std::size_t at = 0;
  for (; at + 2 <= bytes.size(); at += 2) {
    int code = unit_at(at);
    if (code < 0x80) {
      out += static_cast<char>(code);
      continue;
    }
    if ((code & 0xFC00) == 0xD800) {
      if (at + 4 > bytes.size()) break;  // Its other half is in the next block.
      if (const int low = unit_at(at + 2); (low & 0xFC00) == 0xDC00) {
        code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
        at += 2;
      }
    }
    std::array<utf8proc_uint8_t, 4> encoded{};
    const auto length = utf8proc_encode_char(utf8proc_codepoint_valid(code) ? code : 0xFFFD, encoded.data());
    out.append(encoded.begin(), encoded.begin() + length);
  }
  bytes.erase(0, at);
}

void unify_line_ends(std::string& text, std::size_t from, bool& after_return) {
  std::size_t kept = after_return ? from : text.find('\r', from);
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size();) {
    if (std::exchange(after_return, false) && text[at] == '\n') ++at;
    const std::size_t end = std::min(text.find('\r', at), text.size());
    std::char_traits<char>::move(text.data() + kept, text.data() + at, end - at);
    kept += end - at;
    after_return = end < text.size();
    if (after_return) text[kept++] = '\n';
    at = end + 1;
  }
  text.resize(kept);
}

std::string_view without_byte_order_mark(std::string_view text) {
  while (text.starts_with("\uFEFF")) text.remove_prefix(3);
  return text;
}

void make_spaces_plain(std::string& text) {
  replace_with_space(text, "\u00A0");
  replace_with_space(text, "\u202F");
}

bool starts_with_curly_quote(std::string_view text) {
  return std::ranges::any_of(std::array{"\u201C", "\u201D", "\u201E", "\u2018", "\u2019", "\u201A"},
                             [&](const char* quote) { return text.starts_with(quote); });
}

bool is_office_document(std::string_view first_bytes) {
  constexpr std::size_t first_name_at = 30;
  if (!first_bytes.starts_with("PK\x03\x04") || first_bytes.size() < first_name_at) return false;
  return std::ranges::any_of(
      std::array{"[Content_Types].xml", "_rels/", "docProps/", "xl/", "mimetypeapplication/vnd.oasis"},
      [&](const char* name) { return first_bytes.substr(first_name_at).starts_with(name); });
}

void refuse_other_formats(std::string_view first_bytes, const std::string& name) {
  const auto refusal = [&](const char* format, const char* remedy) {
    return InputError({name}, fmt::format("the file is not UTF-8 text: it is {}", format), remedy);
  };
  if (is_office_document(first_bytes))
    throw refusal("an .xlsx workbook or another office document", export_the_sheet);
  for (const OtherFormat& format : other_formats) {
    if (first_bytes.starts_with(format.magic)) throw refusal(format.name, format.remedy);
  }
}

void require_utf8(std::string_view text, const Location& start) {
  for (std::size_t at = 0; (at += plain_ascii_bytes(text.data() + at, text.size() - at)) < text.size();) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                                         static_cast<utf8proc_ssize_t>(text.size() - at), &code);
    if (length > 0 && code != 0) {
      at += static_cast<std::size_t>(length);
      continue;
    }
    const Location where{start.file,
                         start.line + static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n'))};
    if (text[at] == '\0')
      throw InputError(where, "byte 0x00 is not text", "check that it is the file you meant, and is whole");
    // Which code page cannot be told from the bytes, and a wrong guess would change names unseen.
    throw InputError(
        where,
        fmt::format("byte 0x{:02X} is not UTF-8 text; the file may be in Windows-1252 or another code page",
                    static_cast<unsigned char>(text[at])),
        "save it as UTF-8 (in Excel, as CSV UTF-8), or convert it with `iconv -f WINDOWS-1252 -t UTF-8`");
  }
}

std::string decoded_text(std::string bytes, const std::string& name) {
  refuse_other_formats(bytes, name);
  if (!decode_in_place(bytes))
    throw InputError({name}, "the file is neither UTF-8 nor whole UTF-16", "save it as UTF-8");
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // DOS's end-of-file mark.
  require_utf8(bytes, {name, 1});
  return bytes;
}

std::string leading_text(std::string first_bytes) {
  decode_in_place(first_bytes);
  return first_bytes;
}

InputError file_too_large(const std::string& name, std::uint64_t max_bytes) {
  const std::uint64_t limit = max_bytes / mebibyte;
  return {{name},
          fmt::format("the file is larger than the limit of {} {}", limit < 1024 ? limit : limit / 1024,
                      limit < 1024 ? "MiB" : "GiB"),
          "split it, or check that it is the file you meant"};
}

InputError file_unreadable(const std::string& name) {
  const int cause = errno;
  return {{name}, "cannot read the file: " + errno_text(cause), "check the path and its permissions"};
}

}  // namespace wattmark
