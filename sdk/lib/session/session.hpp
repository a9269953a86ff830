// One session of an agent, staged from a harness. Its folder keeps session.json, prompt.md,
// stream.jsonl and stderr.txt.
#pragma once

#include <functional>

#include <hame/harness/harness.hpp>
#include <hame/sandbox/sandbox.hpp>
#include <hame/session/agent.hpp>

namespace hame {

// Paths are canonical.
struct SessionSpec {
  std::string name;
  std::string module;
  const Harness& harness;
  fs::path directory;                   // where the agent works
  fs::path folder;                      // for its records, which it cannot write
  fs::path output;                      // HAME_OUTPUT; it can write the folder that this is in
  double seconds = 0;                   // for one call of `run_session`; 0 for no limit
  std::vector<SandboxRule> rules;       // beyond those of every session
  std::vector<fs::path> other_folders;  // that the agent's file tools must reach
  Variables variables;                  // over the environment
  std::vector<ToolServer> servers;      // beside the harness's
  std::function<void(const std::string& handle)> on_job;  // told of each job that it starts
};

// Starts the session, or continues it if its folder has one, and waits until it has ended. The
// outcome's usage is this call's. A session that fails is an outcome, not an error. Any thread.
HostOutcome run_session(const Services& services, const Agent& agent, const SessionSpec& spec,
                        const std::string& prompt);

// The module's hooks, in the order of the manifest.
std::vector<Hook> hooks_of(const SessionSpec& spec);

// Throws, naming each, if the module has parts that the host cannot give its agent.
void expect_supported(const Agent& agent, const Harness& harness, const std::string& module);

// The events that the module has hooks for, and that neither the host nor Hame will fire.
std::vector<std::string> unfired_events(const Agent& agent, const SessionSpec& spec);

}  // namespace hame
