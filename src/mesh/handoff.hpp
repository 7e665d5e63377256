#pragma once

#include "base/random.hpp"
#include "mesh/order.hpp"
#include "mesh/worker.hpp"

// The edits by which a prefill and a decode worker find each other. Each function adds to `edit`.
namespace wattmark::mesh {

// With --dp-aware, tells the worker which of its ranks is meant.
void name_rank(Edit& edit, const Worker& worker);

// SGLang: both workers get this same body, at once.
void edit_for_sglang(Edit& edit, const Order& order, const Worker& prefill, Random& random);

// ATOM and vLLM: one token and no stream. ATOM has no `transfer_id` yet.
void edit_for_prefill(Edit& edit, const Order& order, const Worker& prefill, std::string_view transfer_id);

// vLLM: decode starts at the same time, and fetches the cache by the id.
void edit_for_vllm_decode(Edit& edit, const Worker& prefill, const Worker& decode,
                          std::string_view transfer_id);

// ATOM: decode gets what prefill answered. False if that holds no kv_transfer_params.
bool edit_for_atom_decode(Edit& edit, const Worker& prefill, const Worker& decode,
                          std::string_view prefill_reply);

std::string random_uuid(Random& random);

// SGLang's prefill worker has the prompt's log probabilities, and its decode worker the rest.
class LogprobMerger {
 public:
  // From the prefill worker's whole reply, streamed or not.
  explicit LogprobMerger(std::string_view prefill_reply);

  // Appends a whole JSON reply with the prompt's values in front of its own.
  void append_reply(std::string& out, std::string_view reply) const;
  // The same for each whole line of a stream. Returns how many bytes it used.
  std::size_t append_lines(std::string& out, std::string_view stream) const;

 private:
  void append_result(std::string& out, std::string_view text, std::string_view result,
                     std::size_t index) const;

  std::vector<std::string> prompt_values_;  // For each result of a batch, its array without the brackets.
};

}  // namespace wattmark::mesh
