#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cli/command.hpp"
#include "load/run.hpp"

namespace wattmark::cli {

// The flags that describe a load run, and what they come to.
class LoadFlags {
 public:
  // The command must not outlive this object.
  void declare(Command& command,
               const std::string& length_heading =
                   "Length of the run (default: a file once, else 10 conversations per lane)");
  // For an open loop whose rate was not given.
  void default_rate(double requests_per_s) {
    if (!plan_.pacing.requests_per_s) plan_.pacing.requests_per_s = requests_per_s;
  }
  // Throws InputError.
  load::Plan plan() const;
  records::Deployment deployment() const;

 private:
  struct LengthFlags {
    std::optional<std::uint32_t> mean, min, max;
    double deviation = 0;
  };

  void declare_server(Command& command);
  void declare_synthetic(Command& command);
  void declare_files(Command& command);
  void declare_pacing(Command& command);
  void declare_extent(Command& command);
  void declare_figures(Command& command);
  void declare_labels(Command& command);
  static std::optional<workload::Lengths> lengths_of(const std::string& flag, const LengthFlags& given);

  load::Plan plan_;
  records::Deployment deployment_;
  LengthFlags input_, output_;
  std::optional<std::uint64_t> seed_;
  std::optional<double> gamma_shape_, speedup_;
  std::optional<std::string> api_key_;
};

}  // namespace wattmark::cli
