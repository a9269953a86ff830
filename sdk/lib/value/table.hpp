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

  // Sets address space aside for `more` values, so that those before them need not be moved.
  void reserve(size_t more) const;

  // Adds the values that have these ids in `from`, and replaces each id with that of its copy.
  void copy_from(const ValueTable& from, std::span<ValueId> ids) const;

  void clear();
};

}  // namespace hame
