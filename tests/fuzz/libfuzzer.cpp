// libFuzzer's way in. One program holds every target, and WATTMARK_FUZZ_TARGET chooses.
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

#include "base/text_file.hpp"
#include "target.hpp"

namespace wattmark::fuzz {
namespace {

Target chosen_target() {
  const char* name = std::getenv("WATTMARK_FUZZ_TARGET");
  const auto found = targets().find(name == nullptr ? "" : name);
  if (found != targets().end()) return found->second;
  fmt::print(stderr, "error: WATTMARK_FUZZ_TARGET names no target\n  fix: run this through scripts/fuzz\n");
  std::_Exit(2);
}

// The run goes on, so that one fault hides no other, and the shortest input for each is kept.
void keep_find(const char* folder, std::string_view input, std::string_view fault) {
  static std::map<std::string, std::size_t> shortest;
  const auto [entry, is_new] = shortest.emplace(fault.substr(0, fault.find('\n')), input.size());
  if (!is_new && input.size() >= entry->second) return;
  entry->second = input.size();
  const std::string path = fmt::format("{}/rule-{:x}", folder, std::hash<std::string>()(entry->first));
  write_file(path, input);
  write_file(path + ".why", fault);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const Target target = chosen_target();
  static const char* const finds = std::getenv("WATTMARK_FUZZ_FINDS");
  const std::string_view input(reinterpret_cast<const char*>(bytes), size);
  if (finds == nullptr) {
    target(input);  // What it throws ends the program, with a stack trace.
    return 0;
  }
  try {
    target(input);
  } catch (const std::exception& error) {
    keep_find(finds, input, error.what());
  }
  return 0;
}

}  // namespace wattmark::fuzz
