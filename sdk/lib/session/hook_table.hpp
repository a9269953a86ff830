// hooks.json in a session's folder. Every host calls one command, `hame harness hook`, which runs
// the harness's hooks from this table. So order, matchers, time limits and decisions are the same
// on all hosts.
#pragma once

#include <hame/base/file.hpp>
#include <hame/harness/hook.hpp>

namespace hame {

// So that a hook which is never content cannot keep a session going.
inline constexpr int most_send_backs = 3;

// The type of the line that says that a stop went through although a hook still objected.
inline constexpr const char* gave_up = "hame.gave_up";

// In the session's home: one JSON line for each hook that has run.
inline constexpr const char* hook_log_name = "hooks.jsonl";

// The type of the line that proves that the host calls Hame's hook.
inline constexpr const char* hooks_loaded = "hame.hooks_loaded";

struct HookTable {
  std::string session_id;
  std::string directory;
  std::string root;  // of the harness
  std::string log;
  std::vector<std::string> host_events;  // Hame fires the rest, so the host's are passed over
  std::vector<Hook> hooks;

  void write(const fs::path& path) const;
  static HookTable read(const fs::path& path);
};

}  // namespace hame
