/* An importer turns one format of log into canonical events. It never writes the store. */
#ifndef HAME_ABI_IMPORTER_H
#define HAME_ABI_IMPORTER_H

#include <hame/abi/services.h>

#define HAME_IMPORTER_INTERFACE "importer/1"

/* One canonical event. Only `kind` and `payload` must be set. */
typedef struct hame_event {
  hame_text kind;    /* such as "tool.call.started" */
  hame_text payload; /* a JSON object */
  hame_text id;      /* an event whose id its episode already has is dropped */
  hame_text parent;  /* for a result, the id of its call */
  hame_text details; /* a JSON object with whatever else is known: timestamp, actor, source */
} hame_event;

/* Consecutive events of one episode. */
typedef struct hame_episode_events {
  hame_text name; /* may be empty, and need not be unique */

  /* Runs of events with the same origin belong to the same episode, in this import or a later
   * one. If it is empty, these events are a whole episode, which is known by its content. */
  hame_text origin;

  const hame_event* events;
  size_t count;
} hame_episode_events;

/* Borrowed for one import, and used on that call's thread. Where a function returns non-zero,
 * the importer must stop and return that code. */
typedef struct hame_import_target {
  void* self;

  /* Copies the events. */
  int (*add)(void* self, const hame_episode_events* episode);

  /* Reports a record that cannot be read, with its line number (from 1) and how to mend it. */
  int (*reject)(void* self, uint64_t line, hame_text reason);

  /* Reports a record of a type that the importer does not know, and has left out. */
  void (*unknown)(void* self, uint64_t line);

  /* For formats whose episodes span files. Hands over the import's next file in this format, to
   * be read in the same call, or NULL. Its lines are numbered on from `last_line`. The path lasts
   * for the import. */
  const char* (*next_file)(void* self, uint64_t last_line);
} hame_import_target;

typedef struct hame_importer {
  /* Non-zero if a file that starts with `head` is in this format. Any thread. */
  int (*recognises)(hame_text head);

  /* Reads the whole file at `path`. Any thread, and several at once. */
  int (*read)(const hame_services* services, const char* path, const hame_import_target* target,
              hame_sink error);
} hame_importer;

#endif
