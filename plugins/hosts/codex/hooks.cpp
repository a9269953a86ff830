// Codex's hooks have a harness's shape, but it changes files with one tool that takes a patch.
#include <hame/host/dialect.hpp>
#include <hame/host/patch.hpp>
#include <hame/value/edit.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

Dialect dialect() {
  const Dialect::Names spawn{{"agent_type", "subagent_type"}, {"message", "prompt"}};
  return {{{"spawn_agent", "Agent", spawn}, {"collaborationspawn_agent", "Agent", spawn}}};
}

}  // namespace

std::vector<Value> Codex::read_hook(Value payload) {
  const std::string_view tool = payload["tool_name"].text();
  if (payload["hook_event_name"].text() == "UserPromptSubmit" && payload["agent_id"]) {
    return {};  // a delegate's task is not the user's prompt
  }
  if (tool == "Bash" && payload["tool_response"].is_string()) {
    return {with_members(payload, {{"tool_response", shell_response(payload["tool_response"])}})};
  }
  if (tool != "apply_patch") {
    return {dialect().translated(payload)};
  }
  return file_calls(payload, payload["tool_input"]["command"].text());
}

Value Codex::answer_hook(Value payload, HookDecision decision) {
  const std::string_view tool = payload["tool_name"].text();
  if (tool == "apply_patch") {
    decision = for_patch(decision);
  } else if (!decision.input.empty()) {
    decision.input = to_json(dialect().host_input(tool, payload.values().parse(decision.input)));
  }
  return HostAdapter::answer_hook(payload, decision);
}

}  // namespace hame
