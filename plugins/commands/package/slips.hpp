// Finds the mistakes of a hand's edit that leave a procedure well formed. A reader passes over
// keys that it does not know, so a misspelt `then` would skip its steps in silence.
#pragma once

#include <hame/archive/package.hpp>

namespace hame::package {

// `package` is what was read from all the files, of which `edited` have changed.
void refuse_slips(const Entries& edited, const Package& package);

}  // namespace hame::package
