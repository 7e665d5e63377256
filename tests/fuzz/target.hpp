#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/descriptor.hpp"
#include "base/json.hpp"

// A target feeds any bytes to a parser, and throws if a rule that holds for all input is broken.
namespace wattmark::fuzz {

using Target = void (*)(std::string_view input);

// By name, which is also that of the target's file in corpus/.
std::map<std::string, Target>& targets();

// Define one in the target's file.
struct Registered {
  Registered(const char* name, Target target) { targets().emplace(name, target); }
};

void require(bool holds, std::string_view rule);
void require_same(std::string_view found, std::string_view expected, std::string_view rule);

// Runs `read`, and returns the problem if it throws InputError. That must be fit for a terminal, and give a
// remedy.
std::optional<std::string> refusal_of(const std::function<void()>& read);
// What `read` returns, or its refusal.
std::string outcome_of(const std::function<std::string()>& read);

// For a target with two inputs: what lies before and after the first byte 0x1E.
std::pair<std::string_view, std::string_view> halves(std::string_view input);

// `scattered` cuts at places that depend on the bytes alone.
enum class Cuts { none, everywhere, scattered };
// Each piece ends where its allocation does, so that ASan sees a read past it, and is overwritten by the
// next.
void for_each_piece(std::string_view bytes, Cuts cuts, const std::function<void(std::string_view)>& take);

// The same text as Windows saves it. None unless it is plain UTF-8 with "\n" line ends.
std::vector<std::string> other_savings(std::string_view text);

bool is_valid_utf8(std::string_view bytes);

// For readers that take a path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content);
  std::string path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

 private:
  Descriptor file_;
};

}  // namespace wattmark::fuzz
