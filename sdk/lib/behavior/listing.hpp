// A procedure as pseudo-code for people.
#pragma once

#include <hame/behavior/procedure.hpp>

namespace hame {

// `notes` are comments for the steps, by node id.
std::string listing(const Procedure& procedure, const std::map<std::string, std::string>& notes);

}  // namespace hame
