/* A model plugin answers one turn of a conversation. docs/plugins/model.md has its JSON. */
#ifndef HAME_ABI_MODEL_H
#define HAME_ABI_MODEL_H

#include <hame/abi/services.h>

#define HAME_MODEL_INTERFACE "model/1"

typedef struct hame_model {
  /* Blocks until the model has answered `request`, and writes its message to `reply`. Time-outs
   * and passing faults of the server are the plugin's to handle. Any thread. */
  int (*complete)(const hame_services* services, hame_text request, hame_sink reply,
                  hame_sink error);
} hame_model;

#endif
