// The simple conditions that are true of all of some rows, each as tight as those rows allow.
#pragma once

#include <functional>

#include "features.hpp"

namespace hame::staticize {

using RowIndexes = std::vector<size_t>;

// Where the evidence says yes, and where it says no. Between them it says nothing.
struct Condition {
  Expression yes;
  Expression no;

  bool is_total() const { return no == negated(yes); }
};

struct Literal {
  enum class Type : uint8_t { test, category, threshold, order };

  Type type;
  double cost;
  std::function<bool(size_t row)> admits;

  // Its condition, given the rows that it must tell from the positive ones.
  std::function<Condition(const RowIndexes& negatives)> condition;
};

// As a filter, a test for one value turns down all others, even those never seen.
// The literals borrow `features`.
std::vector<Literal> literals_for(const Features& features, const RowIndexes& positives,
                                  bool as_filter);

}  // namespace hame::staticize
