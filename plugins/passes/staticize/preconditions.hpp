// Evidence against a write. Successful episodes that the learner set aside may reach it and not
// make it, and failed ones may make it where no successful one did. Where the results tell those
// states from the rest, the procedure hands off in them.
#pragma once

#include "draft.hpp"

namespace hame::staticize {

// For a draft that has been tidied.
void add_preconditions(Draft& draft, std::span<const uint32_t> failed);

}  // namespace hame::staticize
