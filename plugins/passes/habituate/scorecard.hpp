// Learns a weight for each sign, by logistic regression, where no rule is sure enough by itself.
#pragma once

#include "examples.hpp"

namespace hame::habit {

struct Bar {
  double least_chance;     // for a guess to be made
  double least_precision;  // that such guesses must have, in tasks that were left out
};

// Its evidence is from tasks that were left out in turn. It has no weights if it does not pay
// there.
Scorecard learn_scorecard(const Examples& examples, const Examples& undecided,
                          const Lexicon& lexicon, size_t fewest_tasks, const Bar& bar);

}  // namespace hame::habit
