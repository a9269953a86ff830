// Turns a draft into a procedure: drops what nothing uses, and settles names and inputs.
#pragma once

#include "draft.hpp"

namespace hame::staticize {

void tidy(Draft& draft);

}  // namespace hame::staticize
