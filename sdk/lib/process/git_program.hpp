// The user's own `git`, for all that reaches another machine: it has their credentials.
#pragma once

#include <hame/process/spawn.hpp>

namespace hame {

ProgramResult run_git(const fs::path& repository, std::vector<std::string> words);

// `git ls-tree -r -t -l`. It fails once it has printed `ProgramResult::most_output`.
ProgramResult list_tree(const fs::path& repository, const std::string& commit);

// `git fetch --quiet WORDS`. Throws, with the `name`, as soon as a pack or an object is over 1
// GiB.
ProgramResult fetch_with_git(const fs::path& repository, const std::string& name,
                             std::vector<std::string> words);

}  // namespace hame
