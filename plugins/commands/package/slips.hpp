// Finds the mistakes of a hand's edit that leave a procedure well formed. A reader passes over
// keys that it does not know, so a misspelt `then` would skip its steps in silence.
#pragma once

#include <hame/archive/package.hpp>

namespace hame::package {

// `root` is the procedure as it was typed, and `package` what was read from it.
void refuse_slips(Value root, const Package& package);

}  // namespace hame::package
