// Copies values from one table to another, each distinct one once.
#pragma once

#include <hame/value.hpp>

namespace hame {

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
  std::vector<ValueId> items_;  // of the containers that are being copied
};

}  // namespace hame
