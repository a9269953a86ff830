// All that a condition could look at, tabulated over some walks (the rows).
#pragma once

#include "draft.hpp"

namespace hame::staticize {

// A value for each row. `cost` is the bits that it takes to name it among those of its kind.
struct Column {
  Expression source;
  std::vector<Value> cells;
  double cost;
};

// A condition that is either true or false of each row.
struct Test {
  Expression condition;
  std::vector<bool> truth;
  double cost;
};

struct Features {
  Walks rows;
  std::vector<Test> tests;
  std::vector<Column> categories;  // with few values; a missing one is null
  std::vector<Column> numbers;
};

Features tabulate(const Draft& draft, Walks rows);

// The words of the request, as tests.
Features tabulate_request(const Draft& draft, Walks rows);

// Whether the package may hold `value`, which is true of just the rows in `truth`.
bool may_test_for(Value value, const Walks& rows, const std::vector<bool>& truth);

}  // namespace hame::staticize
