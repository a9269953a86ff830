// TCP ports on loopback.
#pragma once

#include <string>

namespace hame::deploy {

// `wanted` if it is free, and else 0. For 0, any that is free.
int free_port(int wanted);

bool is_listening(int port);

// Whether what listens there would also answer another machine.
bool listens_everywhere(int port);

std::string loopback_url(int port);

}  // namespace hame::deploy
