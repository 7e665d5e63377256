#include "ingest/secrets.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <string_view>

#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"

namespace wattmark::ingest {
namespace {

bool mask_span(std::string& text, std::size_t from, std::size_t to) {
  const std::string value = lowered(std::string_view(text).substr(from, to - from));
  for (const std::string_view harmless : {"null", "none", "empty", "dummy", "true", "false", "<redacted>"}) {
    if (value == harmless) return false;
  }
  if (value.starts_with('$') || value.find_first_not_of('*') == std::string::npos) return false;
  text.replace(from, to - from, to - from, '*');
  return true;
}

// `lower` is the text in lower case.
bool mask_values_after(std::string& text, const std::string& lower, std::string_view name) {
  bool masked = false;
  std::size_t at = 0;
  while ((at = lower.find(name, at)) != std::string::npos) {
    const bool after_flag = name == "bearer" || (at > 0 && lower[at - 1] == '-');
    at += name.size();
    const std::size_t value = lower.find_first_not_of("\\\"' \t=:[", at);
    if (value == std::string::npos) break;
    const std::string_view gap = std::string_view(lower).substr(at, value - at);
    if (gap.find_first_of(after_flag ? "=: " : "=:") == std::string_view::npos) continue;
    at = std::min(lower.find_first_of("\\\"' \t\r\n,&)]}{", value), lower.size());
    masked = mask_span(text, value, at) || masked;
  }
  return masked;
}

bool mask_url_passwords(std::string& text) {
  bool masked = false;
  for (std::size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    const std::size_t start = at + 3;
    at = text.find_first_of("@/\"' \n", start);
    if (at == std::string::npos || text[at] != '@') continue;
    const std::size_t colon = std::string_view(text).substr(start, at - start).find(':');
    if (colon != std::string_view::npos) masked = mask_span(text, start + colon + 1, at) || masked;
  }
  return masked;
}

// Each block ends with a line, unless a line is longer than a block. UTF-16 is given as UTF-8.
void for_each_block(const std::string& path, const std::function<bool(std::string&)>& visit) {
  std::ifstream file(path, std::ios::binary);
  std::string buffer(std::size_t{64} << 10, '\0'), undecoded, rest;
  std::optional<ByteOrder> order;
  while (file.read(buffer.data(), static_cast<std::streamsize>(buffer.size())) || file.gcount() > 0) {
    const std::string_view bytes(buffer.data(), static_cast<std::size_t>(file.gcount()));
    if (!order) order = utf16_order_of(bytes);
    std::string block = std::move(rest);
    if (order == ByteOrder::not_utf16) {
      block += bytes;
    } else {
      decode_utf16(undecoded.append(bytes), *order, block);
    }
    // Reads are small because most files are, and blocks large so that few lines are cut.
    if (!file.eof() && block.size() < mebibyte) {
      rest = std::move(block);
      continue;
    }
    const std::size_t line_end = block.rfind('\n');
    const std::size_t cut = file.eof() || line_end == std::string::npos ? block.size() : line_end + 1;
    rest = block.substr(cut);
    block.resize(cut);
    if (!visit(block)) return;
  }
  visit(rest);
}

}  // namespace

bool mask_secrets(std::string& text) {
  const std::string lower = lowered(text);
  bool masked = mask_url_passwords(text);
  for (const std::string_view name :
       {"api_key", "api-key", "apikey", "hf_token", "hf-token", "hub_token", "auth_token", "access_token",
        "github_token", "password", "secret_key", "bearer"}) {
    masked = mask_values_after(text, lower, name) || masked;
  }
  return masked;
}

std::optional<std::string> masked_copy(const std::string& path, TemporaryFolder& folder) {
  bool found = false;
  for_each_block(path, [&](std::string& block) {
    found = mask_secrets(block);
    return !found;
  });
  if (!found) return std::nullopt;
  std::string copy = folder.new_path();
  std::ofstream out(copy, std::ios::binary);
  for_each_block(path, [&](std::string& block) {
    mask_secrets(block);
    return static_cast<bool>(out << block);
  });
  if (!out.flush()) throw system_failure("cannot write a copy without its keys");
  return copy;
}

}  // namespace wattmark::ingest
