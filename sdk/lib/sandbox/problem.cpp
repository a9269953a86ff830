// Why confinement cannot start on this machine, and what mends it.
#include <fstream>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/process/spawn.hpp>
#include <hame/sandbox/sandbox.hpp>

namespace hame {
namespace {

constexpr std::string_view apparmor_fix =
#include "apparmor_fix.md.inc"
    ;
constexpr std::string_view container_fix =
#include "container_fix.md.inc"
    ;
constexpr std::string_view namespace_fix =
#include "namespace_fix.md.inc"
    ;

std::string fix_for(const fs::path& bwrap) {
  std::string restricted;
  std::ifstream("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") >> restricted;
  std::string fix;
  if (fs::exists("/.dockerenv") || fs::exists("/run/.containerenv") ||
      !variable("container").empty() || !variable("KUBERNETES_SERVICE_HOST").empty()) {
    fix = container_fix;
  }
  // A container is under its machine's AppArmor too.
  if (restricted == "1") {
    fix += replaced(apparmor_fix, "{bwrap}", fs::canonical(bwrap).string());
  }
  return std::string(trim(fix.empty() ? namespace_fix : fix));
}

}  // namespace

std::optional<SandboxProblem> sandbox_problem() {
  const auto bwrap = find_program("bwrap");
  if (!bwrap) {
    return SandboxProblem{"bwrap is not on PATH", "Install it: sudo apt-get install bubblewrap"};
  }
  const ProgramResult trial =
      run_program({confined({"/bin/sh", "-c", ":"}, {}, "/", "/tmp", {}), {}}, "", 10);
  if (trial.exit_code == 0) {
    return std::nullopt;
  }
  return SandboxProblem{printable(trim(trial.err)), fix_for(*bwrap)};
}

}  // namespace hame
