// A runner that runs evaluations on this machine, at the lowest priority. It hands each job on to
// the runner `local`; one for a cluster would submit it, and keep the cluster's id as the handle.
//
//   hame build ... --plugin FILE --runner NAME
#include <optional>

#include <hame/runner.hpp>

namespace {

// Plugins are found on the main thread, which is where `check` is called, before any job.
std::optional<hame::Runner> local;

struct Polite {
  static void check(const hame::Services& services, const hame::Job&) {
    local.emplace(services, "local");
  }

  static std::string start(const hame::Services&, hame::Job job) {
    job.command.insert(job.command.begin(), {"nice", "-n", "19"});
    return local->start(job);
  }

  static hame::JobStatus poll(const hame::Services&, const std::string& handle, double seconds) {
    return local->poll(handle, seconds);
  }

  static void cancel(const hame::Services&, const std::string& handle) { local->cancel(handle); }
};

}  // namespace

HAME_RUNNER(Polite, "example", "Run evaluations at the lowest priority");
