/* A verb in plain C. Built with other definitions, it is a plugin that must be refused. */
#include <stdio.h>
#include <string.h>

#include <hame/abi/command.h>

#ifndef ABI_VERSION
#define ABI_VERSION HAME_ABI_VERSION
#endif
#ifndef KIND
#define KIND "command"
#endif

static int run(const hame_services* services, int argc, const char* const* argv, hame_sink error) {
  (void)error;
  printf("hello %s %.*s\n", argv[argc - 1], (int)services->config.size, services->config.data);
  return HAME_OK;
}

static const void* find_interface(const char* id) {
  static const hame_command command = {run};
  return strcmp(id, HAME_COMMAND_INTERFACE) == 0 ? &command : NULL;
}

const hame_plugin hame_plugin_entry = {ABI_VERSION, KIND,        "greet",
                                       "1.0",       "Say hello", find_interface};
