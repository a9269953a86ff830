#include "supervisor.hpp"

#include <algorithm>
#include <array>
#include <csignal>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hame/base/clock.hpp>
#include <hame/process/descendants.hpp>
#include <hame/process/spawn.hpp>

namespace hame {
namespace {

// How long a job has between SIGTERM and SIGKILL.
constexpr double grace_seconds = 2;

// The signal that came within a moment, or -1.
int next_signal() {
  constexpr timespec moment{0, 20'000'000};
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  return sigtimedwait(&awaited, nullptr, &moment);
}

class ProcessTree {
 public:
  explicit ProcessTree(pid_t root) : root_(root) {}

  bool has_exited() const { return has_exited_; }
  int exit_code() const { return exit_code_; }

  // Collects the processes that have ended. False once none is left.
  bool reap() {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
      if (ended == root_) {
        has_exited_ = true;
        exit_code_ = exit_code_of(status);
      }
    }
    return ended == 0;
  }

  void end() {
    if (!has_exited_) {
      kill(-root_, SIGTERM);
      for (const Stopwatch grace; reap() && !has_exited_ && grace.seconds() < grace_seconds;) {
        next_signal();
      }
    }
    // Each round, the children of those killed become ours.
    while (reap()) {
      kill(-root_, SIGKILL);
      kill_descendants(getpid());
      next_signal();
    }
  }

 private:
  pid_t root_;
  bool has_exited_ = false;
  int exit_code_ = 0;
};

bool has_printed_too_much(const Job& job) {
  constexpr uintmax_t most_bytes = uintmax_t{2} << 30;
  return std::ranges::any_of(std::array{&job.output, &job.errors}, [](const auto* path) {
    std::error_code no_plain_file;
    return fs::file_size(*path, no_plain_file) > most_bytes && !no_plain_file;
  });
}

pid_t start(const Job& job) {
  constexpr int writing = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND;
  File errors(job.errors, writing);
  try {
    const File input(job.input);
    const File output(job.output, writing);
    return spawn({job.command, job.environment, job.directory},
                 {{input.descriptor(), 0}, {output.descriptor(), 1}, {errors.descriptor(), 2}},
                 true);
  } catch (const Error& error) {
    errors.write(std::string(error.what()) + "\n");
    return 0;
  }
}

}  // namespace

JobStatus supervise(const Job& job, pid_t owner) {
  constexpr int not_started = 127;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const Stopwatch watch;
  const pid_t root = start(job);
  if (root == 0) {
    return {JobState::exited, not_started};
  }
  ProcessTree tree(root);
  JobState state = JobState::running;
  while (state == JobState::running) {
    const int signal = next_signal();
    tree.reap();
    if (tree.has_exited()) {
      state = JobState::exited;
    } else if (signal == SIGTERM || (!job.detached && getppid() != owner)) {
      state = JobState::cancelled;
    } else if (job.seconds > 0 && watch.seconds() >= job.seconds) {
      state = JobState::timed_out;
    } else if (has_printed_too_much(job)) {
      tree.end();
      File(job.errors, O_WRONLY | O_APPEND)
          .write("\nhame: it printed over 2 GiB, and was ended\n");
      return {JobState::exited, exit_code_of(SIGXFSZ), watch.seconds()};
    }
  }
  const double seconds = watch.seconds();
  tree.end();
  return {state, tree.exit_code(), seconds};
}

}  // namespace hame
