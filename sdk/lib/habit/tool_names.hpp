// What a tool's name says of it. A name alone never makes a tool a read.
#pragma once

#include <string_view>

namespace hame::habit {

// By its first verb, so that `get_order` is one, and `delete_list` and `check_in` are not.
bool is_named_like_a_read(std::string_view tool);

}  // namespace hame::habit
