#include <csignal>
#include <cstring>

#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hame/base/clock.hpp>
#include <hame/error.hpp>
#include <hame/process/spawn.hpp>

namespace hame {
namespace {

// Unlike a pipe, it never fills, and a child's own children cannot keep its reader waiting.
File memory_file() {
  const int descriptor = memfd_create("hame", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  // A script's `> /dev/stderr` opens the file anew, so every writer must go to its end.
  fcntl(descriptor, F_SETFL, O_APPEND);
  return {"a file in memory", Adopted{descriptor}};
}

}  // namespace

pid_t spawn(const Program& program, const Descriptors& descriptors, bool own_group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [ours, theirs] : descriptors) {
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  }
  if (!program.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, program.directory.c_str());
  }
  sigset_t signals;
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (own_group ? POSIX_SPAWN_SETPGROUP : 0)));
  const std::vector<std::string> environment = assignments(program.environment);
  const auto words = abi::c_strings(program.command);
  pid_t pid = 0;
  const int failure =
      posix_spawnp(&pid, words[0], &actions, &attributes, const_cast<char* const*>(words.data()),
                   const_cast<char* const*>(abi::c_strings(environment).data()));
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error(fmt::format("cannot start {}: {}; install it, or put it on PATH", words[0],
                            std::strerror(failure)));
  }
  return pid;
}

int exit_code_of(int status) {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void wait_for_exit(pid_t pid, double seconds) {
  pollfd ended{static_cast<int>(syscall(SYS_pidfd_open, pid, 0)), POLLIN, 0};
  // With no descriptor to wait on, this is a short sleep.
  poll(&ended, 1, static_cast<int>(1000 * std::min(seconds, ended.fd < 0 ? 0.005 : 3600.0)));
  close(ended.fd);
}

ProgramResult run_program(const Program& program, std::string_view input, double seconds) {
  constexpr size_t endless_output = size_t{256} << 20;
  constexpr double moment = 0.05;
  File in = memory_file();
  File out = memory_file();
  File err = memory_file();
  in.write(input);
  in.seek(0);
  const pid_t pid = spawn(
      program, {{in.descriptor(), 0}, {out.descriptor(), 1}, {err.descriptor(), 2}}, seconds > 0);
  ProgramResult result;
  const Stopwatch watch;
  int status = 0;
  bool is_endless = false;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    result.timed_out = seconds > 0 && watch.seconds() >= seconds;
    is_endless = out.size() + err.size() > endless_output;
    if (is_endless) {
      // Its children may outlive it.
      fcntl(out.descriptor(), F_ADD_SEALS, F_SEAL_GROW);
      fcntl(err.descriptor(), F_ADD_SEALS, F_SEAL_GROW);
    }
    if (result.timed_out || is_endless ||
        (seconds > 0 && program.should_stop && program.should_stop())) {
      kill(seconds > 0 ? -pid : pid, SIGKILL);
    }
    wait_for_exit(pid,
                  seconds > 0 ? std::clamp(seconds - watch.seconds(), 0.001, moment) : moment);
  }
  result.exit_code = exit_code_of(status);
  out.seek(0);
  err.seek(0);
  result.out = out.read_on(ProgramResult::most_output);
  result.err = is_endless ? "it printed over 256 MiB, and was ended"
                          : err.read_on(ProgramResult::most_output);
  return result;
}

}  // namespace hame
