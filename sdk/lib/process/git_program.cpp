#include <hame/process/git_program.hpp>

namespace hame {

ProgramResult run_git(const fs::path& repository, std::vector<std::string> words) {
  Variables environment = current_variables();
  // Inside a git hook, these would point git at another repository.
  for (const char* name : {"GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}) {
    environment.erase(name);
  }
  environment["GIT_DIR"] = repository;
  // The files must have the same bytes, and so the same hash, for every user.
  words.insert(words.begin(), {"git", "-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c",
                               "core.hooksPath=/dev/null"});
  return run_program({words, environment});
}

}  // namespace hame
