// Owns a value table. Its values are valid until it is cleared or destroyed.
#pragma once

#include <hame/value.hpp>

namespace hame {

class ValueTable : public Values {
 public:
  ValueTable();
  ValueTable(const ValueTable&) = delete;
  ValueTable& operator=(const ValueTable&) = delete;
  ~ValueTable();

  void clear();
};

}  // namespace hame
