// Confinement, as a wrapper around a command line. A confined command can read the machine, and
// write nothing but what its rules say. It has no capabilities and sees no other process. The
// network is not confined, since agents need their model.
#pragma once

#include <hame/base/environment.hpp>

namespace hame {

// Of two rules for one path, the later in this list wins.
enum class Access { locked, hidden, read, write };

// `locked` only takes writing away: it shows nothing, and a folder that is not there cannot be
// made. The rule for the longest path decides, so a folder can be shown inside a hidden one.
struct SandboxRule {
  Access access;
  fs::path path;
  fs::path source;  // what appears at `path`, if not what is there
};

struct SandboxProblem {
  std::string cause;
  std::string fix;
};

// Tries to confine a command. Nothing if that works.
std::optional<SandboxProblem> sandbox_problem();

// `temporary` becomes /tmp. Of the real /tmp, the command can read what it, its environment or
// its rules name.
std::vector<std::string> confined(const std::vector<std::string>& command,
                                  const Variables& environment, const fs::path& directory,
                                  const fs::path& temporary, std::vector<SandboxRule> rules);

}  // namespace hame
