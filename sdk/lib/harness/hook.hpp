// One command that a harness runs on an event.
#pragma once

#include <array>
#include <string>

namespace hame {

struct HookEvent {
  const char* name;
  const char* subject;  // the payload's field that a matcher tests; "" if matchers do not apply
  bool can_block;
};

inline constexpr std::array hook_events = {HookEvent{"SessionStart", "source", false},
                                           HookEvent{"SessionEnd", "reason", false},
                                           HookEvent{"UserPromptSubmit", "", true},
                                           HookEvent{"PreToolUse", "tool_name", true},
                                           HookEvent{"PostToolUse", "tool_name", true},
                                           HookEvent{"PermissionRequest", "tool_name", true},
                                           HookEvent{"Stop", "", true},
                                           HookEvent{"SubagentStart", "agent_type", false},
                                           HookEvent{"SubagentStop", "agent_type", true},
                                           HookEvent{"PreCompact", "trigger", true},
                                           HookEvent{"PostCompact", "trigger", false}};

// Null if there is none.
const HookEvent* find_hook_event(std::string_view name);

struct Hook {
  std::string name;  // of its folder
  std::string event;
  std::string matcher;
  std::string command;  // for sh, with PLUGIN_ROOT set
  double seconds = 60;
};

// "" and `*` match anything; names joined by `|` match those names; anything else is a JavaScript
// pattern, unanchored. Throws if it is not one.
bool matches(const std::string& matcher, const std::string& subject);

}  // namespace hame
