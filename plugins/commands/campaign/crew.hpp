// Who does a campaign's work: each module's stage, and the agent that runs its sessions.
#pragma once

#include <hame/journal/launch.hpp>
#include <hame/session/agent.hpp>
#include <hame/stage.hpp>

namespace hame::campaign {

inline const std::vector<std::string> build_modules = {"setup", "ideation", "implementation",
                                                       "verification", "feedback"};

struct Member {
  Stage stage;
  Agent agent;
};

using Crew = std::map<std::string, Member>;

// Settles the hosts that the launch leaves open, and records the plugins in it. Throws if a host
// is not installed, or cannot measure what the budget caps.
Crew hire_crew(const Services& services, Launch& launch);

}  // namespace hame::campaign
