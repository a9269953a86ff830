// Claude Code. Harness hooks have its shape, so they need no translation.
#pragma once

#include <hame/host.hpp>

namespace hame {

struct ClaudeCode : HostAdapter {
  static HostFacts describe();
  static HostPlan stage(const HostRequest& request);
  static HostOutcome read_run(const HostRun& run);
  static std::vector<Value> read_hook(Value payload);
};

}  // namespace hame
