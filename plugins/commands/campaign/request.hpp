// From what the user asked for, the brief and the config to a launch. Nothing here writes.
#pragma once

#include <hame/journal/launch.hpp>
#include <hame/journal/layout.hpp>
#include <hame/session/agent.hpp>

namespace hame::campaign {

// The flags of `hame build`. What was not given is empty.
struct BuildRequest {
  std::string brief;
  std::string output;
  std::string repo;
  std::string evaluation;
  std::string data;
  std::string holdout;
  std::string evaluate;
  std::string harness;
  std::string runner;
  std::vector<std::string> experience;
  AgentChoice agent;
  std::vector<std::string> stages;  // each MODULE=NAME
  std::optional<bool> maximize;
  Budget budget;
  std::optional<int> lanes;
  std::optional<uint32_t> seed;
  bool resume = false;
  bool accept_plugins = false;
  bool detach = false;
  bool json = false;
};

struct Plan {
  Launch launch;
  Harness harness;
};

// Each throws, with the fix, whatever would make the campaign fail or mislead.
Plan plan_launch(const Services& services, const BuildRequest& request, const Layout& layout);
Plan plan_resume(const Services& services, const BuildRequest& request, const Layout& layout,
                 const Launch& recorded);

// Puts the flags that a resume may change too over what the launch has.
void apply_flags(const BuildRequest& request, Launch& launch);

// Checks the harness and its needs, and records it in the launch.
void adopt_harness(const Services& services, Harness harness, Plan& plan);

// Those that a campaign must not show to its sessions.
std::vector<fs::path> holdout_paths(const Launch& launch);

}  // namespace hame::campaign
