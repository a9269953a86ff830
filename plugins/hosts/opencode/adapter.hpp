// OpenCode. It has no command hooks, so a JavaScript plugin (bridge.js) calls Hame's.
#pragma once

#include <hame/host.hpp>
#include <hame/host/dialect.hpp>

namespace hame {

struct OpenCode {
  static HostFacts describe();
  static HostPlan stage(const HostRequest& request);
  static HostOutcome read_run(const HostRun& run);
  static std::vector<Value> read_hook(Value payload);
  static Value answer_hook(Value payload, const HookDecision& decision);

  static Dialect dialect();
};

}  // namespace hame
