// Reads the update session's answer.
#pragma once

#include <string_view>

#include <hame/stage_types.hpp>

namespace hame {

// Throws with the line and the field that is wrong. A null counts as left out.
Lessons read_lessons(std::string_view json);

}  // namespace hame
