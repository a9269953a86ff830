// Runs a harness's hooks on one event, one after the other, and joins what they decide.
#pragma once

#include <hame/host_types.hpp>
#include <hame/session/hook_table.hpp>
#include <hame/value.hpp>

namespace hame {

// Adds to `decision`. Once a call is denied, no later hook sees it.
void dispatch(const HookTable& table, Value payload, HookDecision& decision);

void log_line(const HookTable& table, Value line);

}  // namespace hame
