// All that a condition could look at, tabulated over some walks (the rows).
#pragma once

#include "draft.hpp"

namespace hame::staticize {

// A value for each row. `cost` is the bits that it takes to name it among those of its kind.
struct Column {
  Expression source;
  std::vector<Value> cells;
  double cost;

  Value operator[](size_t row) const { return cells[row]; }
};

// A column of numbers. NaN stands where a cell is not one, so that it fails every comparison.
struct Quantity : Column {
  std::vector<double> numbers;
};

// A column of few values, with each row's as a number, since they are compared so often.
struct Category {
  Expression source;
  std::vector<Value> values;    // the distinct ones; a missing one is null
  std::vector<bool> may_list;   // whether the package may hold each
  std::vector<uint32_t> codes;  // for each row, its value's index
  double cost;
};

// A condition that is either true or false of each row.
struct Test {
  Expression condition;
  std::vector<bool> truth;
  double cost;
};

template <class Truth>
std::vector<bool> truth_of(size_t rows, Truth is_true) {
  std::vector<bool> truth(rows);
  for (size_t row = 0; row < rows; ++row) {
    truth[row] = is_true(row);
  }
  return truth;
}

struct Features {
  Walks rows;
  std::vector<Test> tests;
  std::vector<Category> categories;
  std::vector<Quantity> quantities;
};

Features tabulate(const Draft& draft, Walks rows);

// The words of the request, as tests.
Features tabulate_request(const Draft& draft, Walks rows);

}  // namespace hame::staticize
