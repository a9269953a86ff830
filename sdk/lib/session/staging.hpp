// Puts a module's part of a harness into a session's home, in the form that its host reads.
#pragma once

#include <hame/session/record.hpp>
#include <hame/session/surroundings.hpp>

namespace hame {

// The events that Hame fires itself for a host that does not.
inline constexpr std::array driven_events = {"SessionStart", "UserPromptSubmit", "Stop",
                                             "SessionEnd"};

// The command that takes a payload in a harness's shape, and prints a HookDecision.
std::vector<std::string> hook_command(const SessionSpec& spec);

// What is the same for each run: the skills and the table of hooks.
void stage_session(const Agent& agent, const SessionSpec& spec, const std::string& id,
                   const UntrustedFolder& home);

// Writes the host's files for its next run, and returns its plan.
HostPlan stage_run(const Agent& agent, const SessionSpec& spec, const SessionRecord& record,
                   const Surroundings& around, const UntrustedFolder& home);

}  // namespace hame
