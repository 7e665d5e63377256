#pragma once

#include <deque>
#include <string>
#include <vector>

#include "matrix/block.hpp"
#include "matrix/overrides.hpp"

namespace wattmark::matrix {

// Layers that are not written out in the file. They must not outlive this, or the values that they are given.
class Overlays {
 public:
  explicit Overlays(Reading& reading) : reading_(reading) {}

  // Sets one key, such as "server.common_args.block_size".
  Block setting(std::string_view path, const yaml::Node& value, std::size_t line);
  Block of(const Overrides& overrides);
  Block of_yaml(std::string_view text, std::size_t line);
  const yaml::Node& scalar(std::string text, std::size_t line);
  const yaml::Node& list(std::vector<const yaml::Node*> items, std::size_t line);

 private:
  const yaml::Node& copy(const yaml::Node& node, std::size_t line);

  Reading& reading_;
  std::deque<yaml::Node> nodes_;
};

}  // namespace wattmark::matrix
