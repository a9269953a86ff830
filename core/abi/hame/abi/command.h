/* A verb of the `hame` program. `hame a b` runs command-a-b.so, or else command-a.so. */
#ifndef HAME_ABI_COMMAND_H
#define HAME_ABI_COMMAND_H

#include <hame/abi/services.h>

#define HAME_COMMAND_INTERFACE "command/1"

typedef struct hame_command {
  /* `argv` starts at the verb's first word, and lacks the options that the core takes. Returns
   * the exit code; the core shows whatever was written to `error`. Main thread. */
  int (*run)(const hame_services* services, int argc, const char* const* argv, hame_sink error);
} hame_command;

#endif
