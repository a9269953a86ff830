// A target is a skill with scripts/deploy.sh. The engine believes its own checks, not the script.
#pragma once

#include <hame/process/spawn.hpp>
#include <hame/services.hpp>

#include "record.hpp"

namespace hame::deploy {

// The skill's folder: the harness's, or else the bundled one. Throws with those that there are.
fs::path find_target(const Harness& harness, const std::string& name);

// What its skill tells the session.
std::string instructions_of(const fs::path& skill, const Harness& harness);

class Target {
 public:
  // `values` are those of the record's variables, which only starting needs.
  Target(const Services& services, Deployment& deployment, Variables values = {});

  // Throws if the target could not work on this machine.
  void check() const;

  // Starts it, waits for its health, and makes the proof call. Returns what failed, or "". Either
  // way the record is brought up to date, and after a failure nothing is left running.
  std::string start_and_prove();

  void stop() const;
  std::string logs() const;

  // Returns the reply, or throws.
  std::string call(const std::string& request) const;

  bool is_up() const;

  // The recorded state; or else interrupted, dead or unhealthy.
  std::string present_state() const;

 private:
  ProgramResult run(const char* verb, double seconds, std::string_view input = "") const;
  std::string expect(const char* verb, double seconds, std::string_view input = "") const;
  std::string health_fault() const;
  void choose_port() const;
  void await_health() const;

  const Services& services_;
  Deployment& deployment_;
  Variables values_;
};

}  // namespace hame::deploy
