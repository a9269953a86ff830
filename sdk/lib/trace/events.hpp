// The canonical event kinds that Hame acts on. Events of any other kind are kept as they are.
#pragma once

namespace hame::event_kind {

inline constexpr const char* episode_started = "episode.started";
inline constexpr const char* episode_finished = "episode.finished";
inline constexpr const char* user_message = "user.message";
inline constexpr const char* assistant_message = "assistant.message";
inline constexpr const char* call_started = "tool.call.started";
inline constexpr const char* call_completed = "tool.call.completed";
inline constexpr const char* call_failed = "tool.call.failed";
inline constexpr const char* reward = "environment.reward";
inline constexpr const char* verdict = "environment.verdict";
inline constexpr const char* observation = "environment.observation";
inline constexpr const char* toolset = "toolset.exposed";
inline constexpr const char* delegate_started = "host.subagent.started";
inline constexpr const char* delegate_finished = "host.subagent.finished";
inline constexpr const char* annotation = "annotation";
inline constexpr const char* node_entered = "node.enter";
inline constexpr const char* react_started = "react.started";
inline constexpr const char* blackboard_write = "blackboard.write";

}  // namespace hame::event_kind
