// The user's own `git`, for all that reaches another machine: it has their credentials.
#pragma once

#include <hame/process/spawn.hpp>

namespace hame {

ProgramResult run_git(const fs::path& repository, std::vector<std::string> words);

}  // namespace hame
