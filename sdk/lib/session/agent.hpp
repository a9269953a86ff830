// Which host runs sessions, with which model, and whether they are confined.
#pragma once

#include <hame/base/environment.hpp>
#include <hame/host.hpp>
#include <hame/runner.hpp>

namespace hame {

struct AgentChoice {
  std::string host;                  // "" for the config's, or else the first that is installed
  std::vector<std::string> options;  // each KEY=VALUE, over the config's hosts.NAME
  std::string model;
  bool unconfined = false;
};

// A host plugin, and what this machine has of its host.
struct KnownHost {
  std::string name;
  fs::path plugin;
  Host adapter;
  HostFacts facts;
  Variables options;
  fs::path program;                         // "" if it is not installed, or has none
  const hame_importer* importer = nullptr;  // for its history; only of an agent's own host

  // The variables and the login files with which it can reach a model.
  std::vector<std::string> credentials() const;
};

// Main thread, as is the next.
std::vector<KnownHost> known_hosts(const Services& services);

struct Agent {
  KnownHost host;
  std::vector<KnownHost> other_hosts;
  std::string model;
  bool confined;
  Runner runner;
};

// "claude-code, model opus, billed to ANTHROPIC_API_KEY"
std::string describe(const Agent& agent);

// Throws, with the fix, if the host is not installed or confinement cannot start.
Agent choose_agent(const Services& services, const AgentChoice& choice);

}  // namespace hame
