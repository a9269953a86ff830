// Tests that compare one variable's field with another's.
#pragma once

#include "sets.hpp"

namespace hame::staticize {

struct Comparables {
  std::vector<std::reference_wrapper<const Column>> scalars;
  std::vector<std::reference_wrapper<const Sets>> sets;
};

// Whether two of the scalars are equal, and whether one is in one of the sets.
std::vector<Test> compare_pairs(const Draft& draft, const Comparables& all);

}  // namespace hame::staticize
