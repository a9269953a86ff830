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

  static void read_events(Value payload, const ImportTarget& target);
  static ProjectHooks project_hooks(const std::string& command);
  static bool recognises(std::string_view head);
  static void read(const Services& services, const std::string& path, const ImportTarget& target);

  static Dialect dialect();
};

}  // namespace hame
