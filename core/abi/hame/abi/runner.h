/* A runner decides where a command runs. docs/plugins/runner.md has its JSON.
 *
 * A handle is text that can be stored. A later process attaches to a detached job by polling its
 * handle. Every function may be called on any thread. */
#ifndef HAME_ABI_RUNNER_H
#define HAME_ABI_RUNNER_H

#include <hame/abi/services.h>

#define HAME_RUNNER_INTERFACE "runner/1"

typedef struct hame_runner {
  /* Fails, with the fix, if a job like this one could not be started. It starts nothing, and the
   * job has only `seconds` and `detached`. */
  int (*check)(const hame_services* services, hame_text job, hame_sink error);
  /* Starts `job` without waiting for it. The runner keeps the job's time limit, and when the job
   * ends, in any way, ends every process that it started. */
  int (*start)(const hame_services* services, hame_text job, hame_sink handle, hame_sink error);

  /* Waits for at most `seconds` until the job has ended, and writes its status. */
  int (*poll)(const hame_services* services, hame_text handle, double seconds, hame_sink status,
              hame_sink error);

  /* Asks the job to end, without waiting. Does nothing if it has ended. */
  int (*cancel)(const hame_services* services, hame_text handle, hame_sink error);
} hame_runner;

#endif
