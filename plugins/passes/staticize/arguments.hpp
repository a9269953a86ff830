// Where an argument's value comes from, in the order of preference.
#pragma once

#include "sources.hpp"

namespace hame::staticize {

// What the evidence proves: a ref, a filtered row, a template, a value that the user typed, or a
// constant. Nodes that must run first go to `out`.
std::optional<Expression> explain(Draft& draft, const Targets& targets, Block& out);

// For what it does not prove: a pick by the model, a run input, or a value from the model.
std::optional<Expression> delegate(Draft& draft, const Targets& targets, Block& out);

// A run input that gives the targets, which must be arguments of the walks' next calls.
std::optional<Expression> as_input(Draft& draft, const Targets& targets, Value fallback = {});

// Whether the user typed the value, in nearly every walk.
bool are_typed(const Draft& draft, const Targets& targets);

// Sorts the walks by the ref or constant that gives their value, largest group first. A walk that
// none or several would fit is in no group.
std::vector<Walks> group_by_source(const Draft& draft, const Targets& targets);

// The JSON Schema type that all the values have, or "".
std::string common_type(std::span<const Value> values);

}  // namespace hame::staticize
