// A many-way decision: ordered conditions that send each walk to its own group's arm.
#pragma once

#include "conditions.hpp"

namespace hame::staticize {

struct Cases {
  static constexpr size_t no_group = SIZE_MAX;  // the evidence says nothing here: hand off

  std::vector<Expression> conditions;
  std::vector<size_t> groups;  // for each condition, and then for when none holds

  // Two arms, for the groups 0 and 1.
  static Cases of(const Condition& condition);

  size_t arm_for(const Walk& walk) const;
};

// Fails unless the evidence tells every group from every other.
std::optional<Cases> learn_cases(const Draft& draft, const std::vector<Walks>& groups,
                                 const Demand& demand);

}  // namespace hame::staticize
