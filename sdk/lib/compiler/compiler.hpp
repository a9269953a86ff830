// Runs passes over a stored capture. `compile`, `capture inspect` and `capture export` share it.
#pragma once

#include <hame/pipeline.hpp>

namespace hame {

struct CompilerOptions {
  std::string name = "behavior";
  std::vector<std::string> read_only;  // globs
  double min_reward = 1;
  bool assume_success = false;

  std::vector<std::string> passes;
  std::vector<std::string> replacements;  // PASS=OTHER
  std::vector<std::string> pass_options;  // PASS.KEY=VALUE
  std::vector<std::string> dump_after;
  bool time_passes = false;

  bool json = false;  // dumps then go to stderr, to leave stdout to the one document
};

// Returns the `outputs`, and shows any dumps and timings.
std::map<std::string, std::string> run_passes(const Services& services, const std::string& capture,
                                              const CompilerOptions& options,
                                              std::vector<std::string> outputs, Values values);

}  // namespace hame
