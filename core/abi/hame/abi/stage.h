/* A stage is one module of a campaign, as a pure step. docs/plugins/stage.md has its JSON.
 *
 * The engine runs each session that the stage asks for, adds its answer to the context, and calls
 * again. After a resume it does so with the answers that it recorded, so a stage keeps no state,
 * and neither blocks nor touches the campaign's files. */
#ifndef HAME_ABI_STAGE_H
#define HAME_ABI_STAGE_H

#include <hame/abi/plugin.h>

#define HAME_STAGE_INTERFACE "stage/1"

typedef struct hame_stage {
  /* Writes the prompt of the next session, or else the module's result. `context` is borrowed.
   * Any thread, and several at once. */
  int (*step)(hame_text context, hame_sink step, hame_sink error);
} hame_stage;

#endif
