// The `local` runner. A handle is "PID FOLDER". The supervisor holds the folder's lock for as long
// as it lives, so a stored PID is used only while it still means that process.
#include <csignal>
#include <cstring>

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hame/process/spawn.hpp>

#include "supervisor.hpp"

namespace hame {
namespace {

constexpr const char* lock_name = "lock";
constexpr const char* status_name = "status.json";

struct Handle {
  explicit Handle(const std::string& text)
      : pid(std::stoi(text)), folder(text.substr(text.find(' ') + 1)) {}

  bool is_running() const {
    const fs::path lock = folder / lock_name;
    return fs::exists(lock) && File(lock).is_locked_by_another();
  }

  pid_t pid;
  fs::path folder;
};

[[noreturn]] void become_supervisor(const Job& job, pid_t owner, int lock) {
  constexpr int kept = 3;
  // Neither the terminal's signals nor a kill of everything named hame must reach it.
  setsid();
  prctl(PR_SET_NAME, "supervisor");
  // It must hold none of Hame's locks, pipes or sockets.
  dup3(lock, kept, O_CLOEXEC);
  closefrom(kept + 1);
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int standard = 0; standard < kept; ++standard) {
    dup2(nothing, standard);
  }
  std::string ignored;
  _exit(abi::guarded(abi::sink_into(ignored), [&] {
    write_file(fs::path(job.folder) / status_name, abi::to_wire(supervise(job, owner)));
  }));
}

struct LocalRunner {
  static std::string start(const Services&, const Job& job) {
    const fs::path folder = job.folder;
    fs::create_directories(folder);
    File lock(folder / lock_name, O_RDWR | O_CREAT);
    lock.lock();
    fs::remove(folder / status_name);

    // Blocked before the fork, so that an early cancel waits for the supervisor.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t owner = getpid();
    const pid_t pid = fork();
    if (pid == 0) {
      become_supervisor(job, owner, lock.descriptor());
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (pid < 0) {
      throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
    }
    return fmt::format("{} {}", pid, job.folder);
  }

  static JobStatus poll(const Services&, const std::string& text, double seconds) {
    const Handle handle(text);
    if (handle.is_running()) {
      wait_for_exit(handle.pid, seconds);
      if (handle.is_running()) {
        return {JobState::running};
      }
    }
    waitpid(handle.pid, nullptr, WNOHANG);
    const fs::path status = handle.folder / status_name;
    return fs::exists(status) && !fs::is_empty(status)
               ? abi::from_wire<JobStatus>(read_file(status))
               : JobStatus{JobState::lost};
  }

  static void cancel(const Services&, const std::string& text) {
    if (const Handle handle(text); handle.is_running()) {
      kill(handle.pid, SIGTERM);
    }
  }
};

}  // namespace
}  // namespace hame

HAME_RUNNER(hame::LocalRunner, "local", "Run commands on this machine");
