// Learns rules, as the leaves of a decision tree. A split is kept only if it predicts tasks that
// were left out of its counts.
#pragma once

#include "examples.hpp"

namespace hame::habit {

struct Learned {
  Rule rule;
  Examples examples;  // those that it applies to
};

std::vector<Learned> grow_tree(const Examples& examples, const Lexicon& lexicon,
                               size_t fewest_tasks);

}  // namespace hame::habit
