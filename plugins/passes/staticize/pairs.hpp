// Tests that compare one variable's field with another's.
#pragma once

#include "sets.hpp"

namespace hame::staticize {

// Whether two of the `scalars` are equal, and whether one is in one of the `sets`.
std::vector<Test> compare_pairs(const Draft& draft, std::span<const Column> scalars,
                                std::span<const Sets> sets);

}  // namespace hame::staticize
