#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"

// From a file's bytes to text: what read_text_file and TextStream share.
namespace wattmark {

enum class ByteOrder { not_utf16, little, big };

// By a byte-order mark, or by the zero in a first ASCII character.
ByteOrder utf16_order_of(std::string_view first_bytes);

// Moves each whole character of `bytes` to `out`. What stays is the start of one that was cut.
void decode_utf16(std::string& bytes, ByteOrder order, std::string& out);

// Turns CRLF and CR from `from` on into "\n". `after_return` carries a CR at a block's end to the next block.
void unify_line_ends(std::string& text, std::size_t from, bool& after_return);

std::string_view without_byte_order_mark(std::string_view text);

// Text copied from a page, and numbers and times in many locales, have spaces that only look plain.
void make_spaces_plain(std::string& text);

bool starts_with_curly_quote(std::string_view text);

// A workbook or another office document, which is a zip inside.
bool is_office_document(std::string_view first_bytes);

// Throws InputError, naming the format, if the bytes are a workbook, an archive or the like.
void refuse_other_formats(std::string_view first_bytes, const std::string& name);

// Throws InputError at a NUL or a byte that is not UTF-8. `start` is where `text` begins.
void require_utf8(std::string_view text, const Location& start);

// All that read_text_file does to a file's bytes.
std::string decoded_text(std::string bytes, const std::string& name);

// The same for a file's first bytes, to tell formats apart. It refuses nothing.
std::string leading_text(std::string first_bytes);

InputError file_too_large(const std::string& name, std::uint64_t max_bytes);
// With errno's cause.
InputError file_unreadable(const std::string& name);

}  // namespace wattmark
