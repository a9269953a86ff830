// The credentials that a session or an evaluation could come by, and copy into its work.
#pragma once

#include <hame/harness/harness.hpp>
#include <hame/session/agent.hpp>

namespace hame {

// From the environment, .env, the harness's servers and the host's login. Each is too odd a text
// to stand in a source file by chance.
Variables credentials_in_reach(const Agent& agent, const Harness& harness);

}  // namespace hame
