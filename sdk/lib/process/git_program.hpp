// The user's own `git`, for all that reaches another machine: it has their credentials.
#pragma once

#include <optional>

#include <hame/process/spawn.hpp>

namespace hame {

ProgramResult run_git(const fs::path& repository, std::vector<std::string> words);

// What `git ls-tree -r -t -l` prints, unless that is over 16 MiB.
std::optional<std::string> list_tree(const fs::path& repository, const std::string& commit);

// `git fetch --quiet WORDS`. It fails as soon as a pack or an object that it writes is over 1 GiB.
ProgramResult fetch_with_git(const fs::path& repository, std::vector<std::string> words);

}  // namespace hame
