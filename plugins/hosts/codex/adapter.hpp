// Codex.
#pragma once

#include <hame/host.hpp>

namespace hame {

struct Codex : HostAdapter {
  static HostFacts describe();
  static HostPlan stage(const HostRequest& request);
  static HostOutcome read_run(const HostRun& run);
  static std::vector<Value> read_hook(Value payload);
  static Value answer_hook(Value payload, HookDecision decision);
};

}  // namespace hame
