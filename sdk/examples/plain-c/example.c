/* A verb in plain C. It needs only the headers in hame/abi, and links nothing. */
#include <stdio.h>
#include <string.h>

#include <hame/abi/command.h>

static int run(const hame_services* services, int argc, const char* const* argv, hame_sink error) {
  static const char usage[] = "give the name of someone to greet";
  const char* last = argv[argc - 1];
  (void)services;
  if (strcmp(last, "--help") == 0) {
    puts(usage);
    return HAME_OK;
  }
  if (argc < 2 || last[0] == '-') {
    error.write(error.self, (hame_text){usage, sizeof usage - 1});
    return HAME_USAGE;
  }
  printf("Hello, %s.\n", last);
  return HAME_OK;
}

static const void* find_interface(const char* id) {
  static const hame_command command = {run};
  return strcmp(id, HAME_COMMAND_INTERFACE) == 0 ? &command : NULL;
}

__attribute__((visibility("default"))) const hame_plugin hame_plugin_entry = {
    HAME_ABI_VERSION, "command", "example", "0.1.0", "Greet someone", find_interface};
