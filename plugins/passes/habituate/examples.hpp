// What the learners learn from: signs, and whether the guess that they go with was right.
#pragma once

#include <set>
#include <span>

#include <hame/habit/signs.hpp>

namespace hame::habit {

// Signs by their numbers in a lexicon, sorted, and each once.
using Marks = std::vector<std::pair<uint32_t, float>>;
Marks marks_of(const Signs& signs);

struct Example {
  uint32_t task = 0;
  uint32_t subject = 0;  // one guess may be on offer at many moments, and is made at most once
  float credit = 1;      // less for each of a task's many episodes
  bool is_right = false;
  Marks own;
  const Marks* shared = nullptr;  // examples that share these are adjacent
};

using Examples = std::vector<const Example*>;
Examples pointers_to(const std::vector<Example>& examples);

// A Test, by the sign's number.
struct Cut {
  uint32_t sign = 0;
  float least = 1;
  bool holds = true;

  bool passes(const Example& example) const;
};

struct Drawn {
  const Example* example;
  float weight;
};

// A bounded number of the examples, weighted to stand for all. A subject that was on offer for
// long does not drown the others.
std::vector<Drawn> draw(const Examples& examples);

// Of making each subject's guess once.
Evidence weigh(const Examples& made);

// There are few signs about the course of a conversation, many about fields, and most about words.
// The more there are of a kind, the likelier that one of them fits by luck.
enum class SignKind { course, field, word };
SignKind kind_of(const std::string& name);

}  // namespace hame::habit
