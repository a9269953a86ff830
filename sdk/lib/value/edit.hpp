// Values never change, so these make new ones.
#pragma once

#include <hame/value.hpp>

namespace hame {

// The object with these members set. One that is missing is removed.
Value with_members(Value object, std::initializer_list<Values::Field> members);

}  // namespace hame
