// What a condition could ask about one variable, over some walks (the rows).
#pragma once

#include <memory>

#include "sets.hpp"

namespace hame::staticize {

struct Survey {
  std::vector<Test> tests;
  std::vector<Category> categories;
  std::vector<Quantity> quantities;

  // To be compared with those of other variables.
  std::vector<Column> scalars;
  std::vector<Sets> sets;

  // Unless it has the same truth in every row.
  void add_test(Test test);
};

std::vector<Value> cells_of(Slot slot, const Walks& rows);

// Of a variable that holds a text.
Survey survey_words(Slot slot, const Walks& rows);

// The learner tries several shapes on the same walks, so most surveys are asked for again.
class Surveys {
 public:
  // It stops at `most_scalars`.
  std::shared_ptr<const Survey> of_fields(Slot slot, const Walks& rows, size_t most_scalars);

 private:
  // By all that a survey depends on: the slot, and then each row's cell and subject.
  std::map<std::vector<uint32_t>, std::shared_ptr<const Survey>> whole_;
  size_t cells_held_ = 0;  // their size, roughly, in units of one Value
};

}  // namespace hame::staticize
