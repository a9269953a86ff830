/* What every plugin exports, and the few types that all interfaces share.
 *
 * No exception and no C++ type crosses this boundary. Inputs are borrowed for the length of the
 * call, and outputs go to a sink that copies them. A released struct never changes: a new shape
 * gets a new revision in its interface's id. */
#ifndef HAME_ABI_PLUGIN_H
#define HAME_ABI_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#define HAME_ABI_VERSION 1
#define HAME_PLUGIN_SYMBOL "hame_plugin_entry"

/* What a function that can fail returns; also the program's exit code. */
enum { HAME_OK = 0, HAME_FAILED = 1, HAME_USAGE = 2 };

/* Borrowed bytes, not terminated. */
typedef struct hame_text {
  const char* data;
  size_t size;
} hame_text;

/* Receives output. `write` copies, appends, and may be called any number of times. */
typedef struct hame_sink {
  void* self;
  void (*write)(void* self, hame_text text);
} hame_sink;

/* The one exported symbol. It is data, so a mismatch is refused with no call into the plugin.
 * Everything that it points to lives as long as the process: plugins are never unloaded. */
typedef struct hame_plugin {
  uint32_t abi_version;
  const char* kind; /* with `name`, the file name: KIND-NAME.so */
  const char* name;
  const char* version;
  const char* summary; /* one line, for lists and help */

  /* The interface with this id, such as "pass/1", or NULL. Any thread. */
  const void* (*find_interface)(const char* id);
} hame_plugin;

#endif
