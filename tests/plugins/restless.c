/* An ideation stage with a search policy of its own: it needs no session, and always starts over.
 */
#include <string.h>

#include <hame/abi/stage.h>

static int step(hame_text context, hame_sink next, hame_sink error) {
  static const char proposal[] =
      "{\"proposal\": {\"parent\": \"start\", \"move\": \"restart\", \"idea\": \"Start over.\"}}";
  (void)context;
  (void)error;
  next.write(next.self, (hame_text){proposal, sizeof proposal - 1});
  return HAME_OK;
}

static const void* find_interface(const char* id) {
  static const hame_stage stage = {step};
  return strcmp(id, HAME_STAGE_INTERFACE) == 0 ? &stage : NULL;
}

__attribute__((visibility("default"))) const hame_plugin hame_plugin_entry = {
    HAME_ABI_VERSION, "stage", "restless", "1.0", "Always start over", find_interface};
