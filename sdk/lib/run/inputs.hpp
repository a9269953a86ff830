// Run inputs, from the command line or from a call of the package as a tool.
#pragma once

#include <hame/behavior/procedure.hpp>

namespace hame::package {

struct GivenInput {
  std::string text;
  Value json;  // if it came as JSON, whose type need not be guessed
};

using GivenInputs = std::map<std::string, GivenInput>;

// From each NAME=VALUE.
GivenInputs split_inputs(const std::vector<std::string>& assignments);

// Reads each as the type that the procedure declares, and throws if a required one is missing.
void seed_inputs(const GivenInputs& given, const Procedure& procedure, Blackboard& board);

// Those that nothing in the procedure reads, which may be misspelled.
std::vector<std::string> unread_inputs(const GivenInputs& given, const Procedure& procedure);

}  // namespace hame::package
