#include <charconv>

#include "base/replace.hpp"
#include "base/text.hpp"
#include "workload/tokenizer/section.hpp"
#include "workload/tokenizer/steps.hpp"
#include "workload/tokenizer/unicode.hpp"

namespace wattmark::workload::tokenizer {
namespace {

using Parts = std::vector<std::string>;

void decode_byte_level(Parts& parts) {
  std::string bytes;
  for (const std::string& part : parts) bytes += unspelled_bytes(part).value_or(part);
  parts = {repaired_utf8(bytes)};
}

// The byte of a token such as <0x0A>.
std::optional<char> fallback_byte(std::string_view token) {
  if (token.size() != 6 || !token.starts_with("<0x") || !token.ends_with('>')) return {};
  unsigned char byte = 0;
  if (std::from_chars(&token[3], &token[5], byte, 16).ptr != &token[5]) return {};
  return static_cast<char>(byte);
}

void decode_fallback_bytes(Parts& parts) {
  Parts decoded;
  std::string run;
  const auto end_run = [&] {
    if (!is_utf8(run)) {
      decoded.insert(decoded.end(), run.size(), std::string(replacement_character));
    } else if (!run.empty()) {
      decoded.push_back(run);
    }
    run.clear();
  };
  for (std::string& part : parts) {
    if (const auto byte = fallback_byte(part)) {
      run += *byte;
    } else {
      end_run();
      decoded.push_back(std::move(part));
    }
  }
  end_run();
  parts = std::move(decoded);
}

Decoder strip_decoder(const Section& section) {
  const std::string content(section.text("content"));
  if (content.empty()) section.unsupported("content");
  return [content, leading = section.count("start"), trailing = section.count("stop")](Parts& parts) {
    for (std::string& part : parts) {
      std::string_view kept = part;
      for (auto left = leading; left > 0 && kept.starts_with(content); --left)
        kept.remove_prefix(content.size());
      for (auto left = trailing; left > 0 && kept.ends_with(content); --left)
        kept.remove_suffix(content.size());
      part = std::string(kept);
    }
  };
}

Decoder single_decoder(const Section& section) {
  const auto type = section.text("type");
  if (type == "ByteLevel") return decode_byte_level;
  if (type == "ByteFallback") return decode_fallback_bytes;
  if (type == "Fuse") return [](Parts& parts) { parts = {joined(parts, "")}; };
  if (type == "Strip") return strip_decoder(section);
  if (type == "Replace") {
    return [pattern = section.pattern(), content = std::string(section.text("content"))](Parts& parts) {
      for (std::string& part : parts) part = pattern.replace(part, content);
    };
  }
  if (type == "Metaspace") {
    return [metaspace = Metaspace(section)](Parts& parts) {
      for (std::string& part : parts) {
        const bool added = metaspace.before_first_piece && &part == parts.data();
        part = with_all_replaced(part, metaspace.space, added ? "" : " ");
      }
    };
  }
  section.unsupported("type");
}

}  // namespace

Decoder read_decoder(const Section& section) {
  std::vector<Decoder> decoders;
  for (const Section& member : flattened(section, "decoders")) decoders.push_back(single_decoder(member));
  return [decoders = std::move(decoders)](Parts& parts) {
    const auto bytes = [&parts] {
      double sum = 1;
      for (const std::string& part : parts) sum += static_cast<double>(part.size());
      return sum;
    };
    const double at_first = bytes();
    for (const Decoder& decoder : decoders) {
      decoder(parts);
      check_growth(bytes() / at_first);
    }
  };
}

}  // namespace wattmark::workload::tokenizer
