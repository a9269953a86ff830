#include <algorithm>

#include <hame/value/edit.hpp>

namespace hame {

Value with_members(Value object, std::initializer_list<Values::Field> members) {
  std::vector<Values::Field> fields;
  for (const auto [key, value] : object.members()) {
    if (!std::ranges::contains(members, key.text(), &Values::Field::first)) {
      fields.emplace_back(key.text(), value);
    }
  }
  fields.insert(fields.end(), members);
  return object.values().object(fields);
}

}  // namespace hame
