// JSON Schema validation.
#pragma once

#include <hame/value.hpp>

namespace hame::package {

// Why the value does not fit the schema, or "" if it does.
std::string violation(Value schema, Value value);

}  // namespace hame::package
