// Claude Code. Harness hooks have its shape, so they need no translation.
#pragma once

#include <hame/host.hpp>

namespace hame {

struct ClaudeCode : HostAdapter {
  static HostFacts describe();
  static HostPlan stage(const HostRequest& request);
  static HostOutcome read_run(const HostRun& run);
  static std::vector<Value> read_hook(Value payload);

  static ProjectHooks project_hooks(const std::string& command);
  static bool recognises(std::string_view head);
  static void read(const Services& services, const std::string& path, const ImportTarget& target);
};

}  // namespace hame
