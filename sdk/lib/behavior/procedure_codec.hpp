// Procedures as JSON: {"root": NODE, "signatures": [SIGNATURE...], "inputs": [INPUT...]}.
#pragma once

#include <array>

#include <hame/behavior/procedure.hpp>

namespace hame {

// In the order of Node's alternatives, of Take and of Purpose::Type.
inline constexpr std::array<std::string_view, 16> node_type_names{
    "sequence", "selector", "optional", "invert",   "repeat", "action", "guard",   "guard_call",
    "check",    "predict",  "branch",   "for_each", "select", "set",    "handoff", "done"};
inline constexpr std::array<std::string_view, 7> take_names{"first", "last", "only", "all",
                                                            "min",   "max",  "index"};
inline constexpr std::array<std::string_view, 6> purpose_names{"recorded", "next_step", "proceed",
                                                               "value",    "row",       "rows"};

// Throws, naming the node, unless the procedure is well formed. `known_names` are variables that
// a run will start with, which matters only for those with a dot or a bracket in them.
Procedure read_procedure(Value json, std::span<const std::string> known_names = {});

Value to_value(const Procedure& procedure);

std::string_view type_of(const Node& node, const Procedure& procedure);

}  // namespace hame
