#include <hame/document/json.hpp>
#include <hame/session/hook_table.hpp>

namespace hame {

HAME_JSON_FIELDS(Hook, name, event, matcher, command, seconds)
HAME_JSON_FIELDS(HookTable, session_id, directory, root, log, host_events, hooks)

void HookTable::write(const fs::path& path) const {
  write_file(path, indented(*this));
}

HookTable HookTable::read(const fs::path& path) {
  return Json::parse(read_file(path));
}

}  // namespace hame
