// The block of a prompt that carries the harness.
#pragma once

#include <hame/session/session.hpp>

namespace hame {

// "" if there is no harness.
std::string guidance(const SessionSpec& spec, const Reach& reach, const fs::path& home);

// The folders under prepared/, from the session's directory.
std::vector<std::string> prepared_resources(const SessionSpec& spec);

}  // namespace hame
