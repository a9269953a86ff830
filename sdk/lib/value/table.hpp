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

  // Whether `parse` would take the text, `depth` levels inside another value. It keeps nothing.
  bool is_json(std::string_view text, size_t depth);

  void clear();
};

}  // namespace hame
