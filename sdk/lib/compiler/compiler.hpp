// Runs passes over a stored capture. `compile`, `capture inspect` and `capture export` share it.
#pragma once

#include <hame/artifacts.hpp>
#include <hame/pipeline.hpp>
#include <hame/value/table.hpp>

namespace hame {

struct CompilerOptions {
  std::string name = "behavior";
  std::vector<std::string> read_only;  // globs
  double min_reward = 1;
  bool assume_success = false;

  std::vector<std::string> passes;
  std::vector<std::string> replacements;  // PASS=OTHER
  std::vector<std::string> pass_options;  // PASS.KEY=VALUE
  std::vector<std::string> configured;    // the same, but passed over where the pass does not run
  std::vector<std::string> dump_after;
  bool time_passes = false;

  bool json = false;  // dumps then go to stderr, to leave stdout to the one document
};

using Artifacts = std::map<std::string, std::string>;

// Those of `hame compile`.
inline const std::vector<std::string> stock_passes = {
    "normalize",   "lineage", "candidates", "consolidate", "staticize",
    "residualize", "verify",  "package",    "habituate",   "enclose"};

// The stock pipeline, under the config's `compiler`.
CompilerOptions configured_options(const Services& services);

// A pipeline with its settings, which can be run on any events of one value table.
class Compiler {
 public:
  Compiler(const Services& services, const CompilerOptions& options, const ValueTable& values);

  const Services& services() const { return services_; }
  Values values() const { return values_; }

  // Throws unless every pass exists and gets what it needs.
  void check(std::vector<std::string> outputs) const;

  std::vector<Event> read_capture(const std::string& capture) const;

  // Shows any dumps and timings.
  Artifacts run(const std::vector<Event>& events, std::vector<std::string> outputs) const;

  // These show nothing. The mask has a byte for each episode.
  Artifacts normalize(const std::vector<Event>& events) const;
  std::string package(const std::vector<Event>& events, const std::string& mask) const;

 private:
  Pipeline pipeline_for(const std::vector<Event>& events, std::vector<std::string> outputs) const;

  Services services_;
  CompilerOptions options_;
  const ValueTable& values_;
  std::string settings_;
};

// All of that for one stored capture.
Artifacts run_passes(const Services& services, const std::string& capture,
                     const CompilerOptions& options, std::vector<std::string> outputs,
                     const ValueTable& values);

}  // namespace hame
