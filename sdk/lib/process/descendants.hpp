// Ends what a process has started, when they have no process group of their own.
#pragma once

#include <sys/types.h>

namespace hame {

// Those that /proc shows now. One whose parent has already ended is no longer among them.
void kill_descendants(pid_t ancestor);

}  // namespace hame
