/* A compiler pass: one transformation from artifacts to artifacts. An artifact is a buffer that
 * the pass manager owns, named with its revision ("lineage/1"). */
#ifndef HAME_ABI_PASS_H
#define HAME_ABI_PASS_H

#include <hame/abi/services.h>
#include <hame/abi/values.h>

#define HAME_PASS_INTERFACE "pass/1"

/* Borrowed for one call of a pass, and used on that call's thread. */
typedef struct hame_pass_context {
  void* self; /* the first argument of each function */
  const hame_services* services;
  hame_values* values;

  /* A byte for each episode, non-zero where the pass may learn from it. Empty means all. */
  hame_text mask;

  /* The value of one of the pass's options, or NULL if the user gave none. */
  const char* (*option)(void* self, const char* key);

  /* An artifact that the pass declared, aligned for any type; `data` is NULL for any other. */
  hame_text (*read)(void* self, const char* artifact);

  /* Copies `bytes`. They become the artifact when the pass returns. */
  void (*write)(void* self, const char* artifact, hame_text bytes);
} hame_pass_context;

typedef struct hame_pass {
  /* Each list ends with NULL. To refine an artifact, name it in both `needs` and `makes`. */
  const char* const* needs;
  const char* const* makes;
  const char* const* options;

  /* Writes every artifact in `makes`. Reads no file and no store. */
  int (*run)(const hame_pass_context* context, hame_sink error);

  /* Writes an artifact as stable text. If NULL, another pass that makes it does, or it is text. */
  int (*dump)(const hame_pass_context* context, const char* artifact, hame_sink text,
              hame_sink error);
} hame_pass;

#endif
