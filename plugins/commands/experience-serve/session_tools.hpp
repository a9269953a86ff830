// What a card's procedure can call inside a session: the shell and the module's servers, each only
// as the harness's hooks allow, just as if the agent had made the call.
#pragma once

#include <hame/run/run.hpp>

namespace hame::bank {

// `servers` is an mcp.json, and `hooks` the session's table of hooks.
package::RunOptions tools_of_session(const Services& services, const std::string& servers,
                                     const std::string& hooks);

}  // namespace hame::bank
