// Cuts walks into the rounds of a loop.
#pragma once

#include "draft.hpp"

namespace hame::staticize {

struct Round {
  size_t row;  // its position in the list, or its number
  uint32_t begin;
  uint32_t end;
};

using Rounds = std::vector<Round>;

// A guess that the walks' next calls are a loop over a list.
struct ListLoop {
  Path list;
  std::set<ValueId> tools;
  std::vector<Value> rows;     // each walk's list
  std::vector<Rounds> rounds;  // each walk's, for the rows that it made calls for

  // The call that gave the list away, if one argument of it is simply a field of the row.
  std::optional<Purpose> purpose;

  // Whether no walk makes other calls first and only then starts on the list.
  bool starts_here = true;

  size_t walks_with(size_t least_rounds) const;
};

// The guesses, those that explain most calls first.
std::vector<ListLoop> find_list_loops(const Draft& draft, const Walks& walks);

// Rounds that each start with a call of the tool that all the walks call next.
std::vector<Rounds> find_repeats(const Draft& draft, const Walks& walks);

}  // namespace hame::staticize
