// Failed episodes as evidence against: where they made a write in a state that no successful
// episode made it in, the procedure hands off in that state.
#pragma once

#include "draft.hpp"

namespace hame::staticize {

// For a draft that has been tidied.
void add_preconditions(Draft& draft, std::span<const uint32_t> failed);

}  // namespace hame::staticize
