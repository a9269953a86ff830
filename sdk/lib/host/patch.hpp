// Some models change files with `apply_patch`, whose one argument is a patch to many files. Hooks
// see a Write or an Edit for each of the files.
#pragma once

#include <hame/host_types.hpp>
#include <hame/value.hpp>

namespace hame {

// Copies of `payload`, each with its own `tool_name` and `tool_input`.
std::vector<Value> file_calls(Value payload, std::string_view patch);

// New arguments cannot be put into a patch, so the call is denied, and the model is given them.
HookDecision for_patch(HookDecision decision);

}  // namespace hame
