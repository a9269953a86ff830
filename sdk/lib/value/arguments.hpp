// A quick look at a call's arguments against its tool's JSON Schema.
#pragma once

#include <hame/value.hpp>

namespace hame {

// Throws if one that is required is missing, or one is unknown or of another type.
void check_arguments(Value schema, Value arguments);

}  // namespace hame
