// The process that stands between Hame and a job. It outlives a killed Hame for long enough to
// end the job, and adopts the job's orphans, so that none gets away by daemonising.
#pragma once

#include <sys/types.h>

#include <hame/runner.hpp>

namespace hame {

// Runs the job to its end, and leaves none of its processes. Call it in a process of its own,
// with SIGCHLD and SIGTERM blocked. SIGTERM cancels the job, and so does the end of `owner`.
JobStatus supervise(const Job& job, pid_t owner);

}  // namespace hame
