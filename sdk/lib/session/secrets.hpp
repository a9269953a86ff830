// The credentials that a session or an evaluation could come by, and copy into its work.
#pragma once

#include <hame/harness/harness.hpp>
#include <hame/session/agent.hpp>

namespace hame {

// Those in the folder, and in so many levels below it.
std::vector<fs::path> dotenv_files(const fs::path& folder, int depth);

// From the environment, .env and the other such `files`, the harness's servers and the host's
// login. Each is too odd a text to stand in a source file by chance.
void add_credentials_in_reach(const Services& services, const Agent& agent, const Harness& harness,
                              const std::vector<fs::path>& files, Variables& known);

}  // namespace hame
