#pragma once

#include <memory>

#include "workload/workload.hpp"

namespace wattmark::workload {

std::unique_ptr<Workload> make_synthetic_workload(const Spec& spec, const Tokenizer* tokenizer);

}  // namespace wattmark::workload
