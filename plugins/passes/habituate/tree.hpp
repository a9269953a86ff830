// Learns rules from examples, as the leaves of a decision tree. A split is kept only if it
// predicts tasks that were left out of its counts.
#pragma once

#include <hame/habit/signs.hpp>

namespace hame::habit {

// Signs by their numbers in a lexicon, sorted, and each once.
using Marks = std::vector<std::pair<uint32_t, float>>;
Marks marks_of(const Signs& signs);

struct Example {
  uint32_t task = 0;
  uint32_t subject = 0;  // examples of one thing, at different moments, count once in a rule
  float weight = 1;
  bool is_right = false;
  Marks own;
  const Marks* shared = nullptr;  // examples that share these are adjacent
};

struct Learned {
  Rule rule;
  std::vector<const Example*> examples;  // one for each subject
};

std::vector<Learned> grow_tree(const std::vector<Example>& examples, const Lexicon& lexicon,
                               size_t fewest_tasks);

// From one example for each subject.
void weigh_evidence(Rule& rule, const std::vector<const Example*>& examples);

}  // namespace hame::habit
