/* What the core offers to every plugin. The table lives as long as the process. */
#ifndef HAME_ABI_SERVICES_H
#define HAME_ABI_SERVICES_H

#include <hame/abi/plugin.h>

struct hame_pipeline;

/* Is shown one plugin, borrowed for the call. */
typedef struct hame_plugin_visitor {
  void* self;
  void (*visit)(void* self, const hame_plugin* plugin, const char* path);
} hame_plugin_visitor;

typedef struct hame_services {
  void* self; /* the first argument of each function */

  /* The config files, merged, as one JSON object. */
  hame_text config;

  /* The folder for all state. It may not exist yet. */
  const char* home;

  /* Loads KIND-NAME and returns one of its interfaces, or NULL with the reason in `error`.
   * Main thread. */
  const void* (*find)(void* self, const char* kind, const char* name, const char* interface_id,
                      hame_sink error);

  /* Loads and visits the plugins of one kind (of all, for ""), ordered by file name. One that
   * does not load is logged and left out. Main thread. */
  void (*list)(void* self, const char* kind, hame_plugin_visitor visitor);

  /* Checks a pipeline and runs it. Main thread. */
  int (*run_pipeline)(void* self, const struct hame_pipeline* pipeline, hame_sink error);

  /* Runs a command line, given without the program's name. Main thread. */
  int (*run_verb)(void* self, int argc, const char* const* argv, hame_sink error);

  /* Shows one line to the user, on stderr. Any thread. */
  void (*log)(void* self, hame_text line);

  /* Says how far some work is. Cheap; nothing is shown unless the work is long. Any thread. */
  void (*progress)(void* self, hame_text label, uint64_t done, uint64_t total);

  /* Non-zero once the user has asked to stop. Any thread. */
  int (*cancelled)(void* self);
} hame_services;

#endif
