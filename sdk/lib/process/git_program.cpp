#include <hame/error.hpp>
#include <hame/process/git_program.hpp>

namespace hame {
namespace {

constexpr uint64_t largest_fetch = uint64_t{1} << 30;

Program git_program(const fs::path& repository, std::vector<std::string> words) {
  Variables environment = current_variables();
  // Inside a git hook, these would point git at another repository.
  for (const char* name : {"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}) {
    environment.erase(name);
  }
  environment["GIT_DIR"] = repository;
  // The files must have the same bytes, and so the same hash, for every user.
  words.insert(words.begin(), {"git", "-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c",
                               "core.hooksPath=/dev/null"});
  return {words, environment};
}

// The kernel ends it, or a child of it, at the write that would take a file past the limit.
ProgramResult run_limited(Program program, uint64_t largest_file) {
  constexpr uint64_t block = 512;
  program.command.insert(program.command.begin(),
                         {"/bin/sh", "-c", R"(ulimit -c 0; ulimit -f "$0" 2>/dev/null; exec "$@")",
                          std::to_string(largest_file / block)});
  ProgramResult result = run_program(program);
  if (constexpr int not_found = 127; result.exit_code == not_found) {
    throw Error("cannot start git; install it, or put it on PATH");
  }
  return result;
}

// Whether there were any: what git was writing when the limit ended it.
bool remove_cut_files(const fs::path& repository) {
  bool found = false;
  std::error_code ignored;
  for (const auto& entry : fs::recursive_directory_iterator(repository / "objects", ignored)) {
    if (entry.is_regular_file() && entry.file_size() == largest_fetch) {
      found = true;
      fs::remove(entry, ignored);
    }
  }
  return found;
}

}  // namespace

ProgramResult run_git(const fs::path& repository, std::vector<std::string> words) {
  return run_program(git_program(repository, std::move(words)));
}

ProgramResult list_tree(const fs::path& repository, const std::string& commit) {
  return run_limited(git_program(repository, {"ls-tree", "-r", "-t", "-l", commit}),
                     ProgramResult::most_output);
}

ProgramResult fetch_with_git(const fs::path& repository, const std::string& name,
                             std::vector<std::string> words) {
  words.insert(words.begin(), {"fetch", "--quiet"});
  ProgramResult result = run_limited(git_program(repository, std::move(words)), largest_fetch);
  if (result.exit_code != 0 && remove_cut_files(repository)) {
    throw Error("cannot fetch " + name + ": it is over 1 GiB; use a smaller repository");
  }
  return result;
}

}  // namespace hame
