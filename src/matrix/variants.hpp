#pragma once

#include <map>
#include <string>
#include <vector>

#include "matrix/overlays.hpp"

namespace wattmark::matrix {

struct Variant {
  std::string label;  // "tp=4,block_size=16"
  Block layer;
};

// Expands `sweep` blocks into the product of their lists, less their exclusions.
class Variants {
 public:
  explicit Variants(Overlays& overlays) : overlays_(overlays) {}

  // The first list varies slowest. Without a sweep there is one variant, with no label and no keys.
  std::vector<Variant> of(const Block& sweep, const Location& where);

 private:
  const Block& layer_for(const std::string& path, const Value& item, std::size_t line);

  Overlays& overlays_;
  // Shared by all that use a value, so that it only has to apply to one of them.
  std::map<std::pair<std::string, const yaml::Node*>, Block> layers_;
};

}  // namespace wattmark::matrix
