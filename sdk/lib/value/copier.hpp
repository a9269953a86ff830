// Copies values from one table to another, each distinct one once.
#pragma once

#include <hame/value.hpp>

namespace hame {

// Says that a scalar of another table is soon to be added, so that its slot can be fetched ahead.
void announce(Values to, Value scalar);

class Copier {
 public:
  // `from` must not grow afterwards.
  Copier(Values from, Values to) : to_(to), copies_(from.count()) {}

  // 0 for a missing value.
  ValueId operator()(Value value) {
    const ValueId known = copies_[value.id()];
    return known || !value ? known : copies_[value.id()] = copy(value);
  }

 private:
  ValueId copy(Value value);

  Values to_;
  std::vector<ValueId> copies_;
  ValueId announced_ = 0;
  std::vector<ValueId> items_;  // of the containers that are being copied
};

}  // namespace hame
