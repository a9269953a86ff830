// Tells values that belong to the task from those that belong to one customer, which a package
// must not hold.
#pragma once

#include <functional>

#include <hame/trace/shapes.hpp>

#include "draft.hpp"

namespace hame::staticize {

// Whether a value that was seen for this many subjects may be written into the package.
bool may_keep(Value value, size_t subjects);

// Episodes start by saying whom they are about, so the first call tells subjects apart.
uint32_t subject_of(const Corpus& corpus, const Episode& episode);

// Whether the user had typed the value before the walk's next call.
bool was_typed(const Draft& draft, const Walk& walk, Value value);

// Whether a tool had returned the value before the walk's next call.
bool was_returned(const Draft& draft, const Walk& walk, Value value);

// Whether the package may hold `value`, which is true of just some of the rows.
bool may_test_for(Value value, const Walks& rows, const std::function<bool(size_t row)>& is_true);

}  // namespace hame::staticize
