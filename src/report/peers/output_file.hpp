#pragma once

#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace wattmark::report {

// A file written piece by piece, for content that is too large to hold. Makes its folder. Throws Failure.
class OutputFile {
 public:
  enum class Mode { replace, append };
  explicit OutputFile(std::string path, Mode mode = Mode::replace);

  void write(std::string_view bytes);
  bool empty() const;

 private:
  std::string path_;
  Descriptor file_;
};

}  // namespace wattmark::report
