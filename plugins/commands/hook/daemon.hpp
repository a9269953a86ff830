// One POST to `hame harness serve`, as jdsl's environment variables describe it.
#pragma once

#include <string>

namespace hame::hook {

std::string variable(const char* name, const char* otherwise = "");

// True only if the daemon has said, in time, that it has the event.
bool post_to_daemon(const std::string& host, const std::string& payload);

}  // namespace hame::hook
