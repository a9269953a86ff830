// Run inputs from the command line.
#pragma once

#include <hame/behavior/procedure.hpp>

namespace hame::package {

// Each NAME=VALUE, by name.
using GivenInputs = std::map<std::string, std::string>;

GivenInputs split_inputs(const std::vector<std::string>& assignments);

// Reads each as the type that the procedure declares, and throws if a required one is missing.
void seed_inputs(const GivenInputs& given, const Procedure& procedure, Blackboard& board);

// Those that nothing in the procedure reads, which may be misspelled.
std::vector<std::string> unread_inputs(const GivenInputs& given, const Procedure& procedure);

}  // namespace hame::package
