#pragma once

#include <span>
#include <string>
#include <vector>

#include "matrix/block.hpp"
#include "matrix/case.hpp"

// The arguments of the servers that wattmark knows how to start, after the program's name.
namespace wattmark::matrix {

// Slots and context are sized for the case's points unless set. A flag in `extra_args` replaces one of these.
std::vector<std::string> llama_arguments(const Block& common_args, const Case& resolved,
                                         const std::string& model_path,
                                         std::span<const std::string> extra_args);

std::vector<std::string> mock_arguments(const Block& common_args, std::span<const std::string> extra_args);

}  // namespace wattmark::matrix
