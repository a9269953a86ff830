// Arguments that come from one row of a list, where the row's position varies.
#pragma once

#include "sources.hpp"

namespace hame::staticize {

// In each of these, the nodes that choose the row go to `out`, the row becomes a variable of each
// walk, and the result is the argument's expression.

// The row at an index that a recorded decision of the model holds.
std::optional<Expression> select_by_decision(Draft& draft, const Targets& targets, Block& out);

// The row, or for a list of values the rows, that a filter or an order singles out.
std::optional<Expression> select_by_rule(Draft& draft, const Targets& targets, Block& out);

// The row whose index the model gives.
std::optional<Expression> select_by_model(Draft& draft, const Targets& targets,
                                          const std::string& tool, Block& out);

}  // namespace hame::staticize
