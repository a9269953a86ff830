// Starts programs. `run_program` is for short helpers, such as git and hooks; agents and
// evaluations go through a runner.
#pragma once

#include <functional>

#include <sys/types.h>

#include <hame/base/environment.hpp>

namespace hame {

struct Program {
  std::vector<std::string> command;  // the first word is looked for on this process's PATH
  Variables environment = current_variables();
  fs::path directory;                 // "" for this one
  std::function<bool()> should_stop;  // for `run_program` with a limit; it may be empty
};

// Each pair is a descriptor of ours, and the number under which the child has it.
using Descriptors = std::vector<std::pair<int, int>>;

// In a group of its own, a child does not get the terminal's Ctrl-C.
pid_t spawn(const Program& program, const Descriptors& descriptors, bool own_group);

// What a shell would report for a status from waitpid.
int exit_code_of(int status);

// Waits for at most `seconds` until a process, which need not be a child, has ended.
void wait_for_exit(pid_t pid, double seconds);

struct ProgramResult {
  static constexpr size_t most_output = size_t{16} << 20;

  int exit_code = 0;
  bool timed_out = false;
  std::string out;  // the start of each
  std::string err;
};

// After `seconds`, the program and its group are killed. With 0 there is no limit, and the
// program can use the terminal, as git does to ask for a password. One that prints over 256 MiB is
// killed too.
ProgramResult run_program(const Program& program, std::string_view input = "", double seconds = 0);

}  // namespace hame
