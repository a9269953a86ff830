// What a session can see and change of the user's machine, and the variables that it gets.
#pragma once

#include <hame/session/quarters.hpp>
#include <hame/session/session.hpp>

namespace hame {

struct Surroundings {
  Variables environment;
  Variables secrets;  // those of `environment` that must not be written anywhere
  std::vector<SandboxRule> rules;
  std::vector<std::string> other_folders;  // writable or readable, beside the session's directory
};

// Reads the config's `sandbox`, and links what is shared into the session's home.
Surroundings make_surroundings(const Services& services, const Agent& agent,
                               const SessionSpec& spec, const Quarters& quarters);

struct Premises {
  const Harness& harness;
  fs::path directory;
  UntrustedFolder home;
  fs::path temporary;
  std::vector<SandboxRule> rules;
  Variables variables;
};

// The same for a command that is no agent, such as an evaluator. It has no host's key or login.
Surroundings surroundings_without_host(const Services& services, std::vector<KnownHost> hosts,
                                       const Premises& premises);

}  // namespace hame
