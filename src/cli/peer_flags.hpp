#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "load/run.hpp"
#include "store/store.hpp"

// What the subcommands that take another tool's flags have in common.
namespace wattmark::cli {

// Flags of the peer that we cannot honour. A name that ends in '-' stands for all that start with it.
struct Refusal {
  std::string_view names;  // Separated by spaces.
  std::string_view reason, remedy;
};

struct PeerRun {
  load::Plan plan;
  load::Subject subject;
  std::string db = store::default_location;
  bool json = false;
  double ready_timeout_s = 0, ready_interval_s = 1;
  bool without_tokenizer = false;
  std::vector<std::string> leftovers;
};

// Adds --json, --db and the other flags that are ours.
void add_own_flags(Command& command, PeerRun& run);

// Flags that change nothing that is sent or measured. They are taken, and left out of the help.
void accept_cosmetic(Command& command, const std::string& switches, const std::string& options);

// Takes the flag with one of `honoured`, and refuses any other value.
void accept_only(Command& command, const std::string& names, std::vector<std::string> honoured,
                 const std::string& reason);

// Throws InputError that names every flag which nothing took.
void refuse_leftovers(const PeerRun& run, std::span<const Refusal> refusals, std::string_view command_name);

// Tells the user where we differ from the peer on this command line.
void peer_note(std::string_view text);

// "KEY<separator>VALUE", trimmed. The error does not repeat the text, which may be a secret.
std::pair<std::string, std::string> key_and_value(std::string_view flag, std::string_view text,
                                                  char separator);
json::object json_object_flag(std::string_view flag, std::string_view text);
double goodput_limit(std::string_view text);
// Empty for "inf".
std::optional<double> number_or_inf(std::string_view flag, std::string_view text, double least);
// As the peers write a number in a file's name: "10.0", "0.5".
std::string python_float(double number);

// A ratio r means [(1 - r)L, (1 + r)L] to vLLM, and [rL, L] to InferenceX and SGLang.
enum class RangeStyle { around, up_to };
workload::Lengths lengths_in_range(std::uint32_t length, double ratio, RangeStyle style);
void note_length_ranges(const workload::Spec& workload, std::string_view advice);

// Both peers take the model's name for its tokenizer. Where that cannot be had we go on without one.
void choose_tokenizer(PeerRun& run, const std::string& model);

// Waits for the server if asked to, runs, and stores.
store::StoredPoint run_as_peer(PeerRun& run, records::Sink& files);

// Says the verdict on stderr, out of the way of scripts that read the peer's output.
// Returns the exit status.
int close_with_verdict(const PeerRun& run, const store::StoredPoint& point);

}  // namespace wattmark::cli
