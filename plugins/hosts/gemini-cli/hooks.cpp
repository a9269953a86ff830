#include <algorithm>

#include <fmt/format.h>

#include <hame/value/edit.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

// A shell command's exit code is only in the text for the model, and only if it is not 0.
bool has_failed(Value payload) {
  const Value response = payload["tool_response"];
  return response["error"].is_object() ||
         (payload["tool_name"].text() == "run_shell_command" &&
          response["llmContent"].text().contains("\nExit Code: "));
}

Value tool_payload(Value payload) {
  const Values make = payload.values();
  if (const Value mcp = payload["mcp_context"]) {
    const std::string name =
        fmt::format("mcp__{}__{}", mcp["server_name"].text(), mcp["tool_name"].text());
    return with_members(payload, {{"tool_name", make.string(name)}, {"mcp_context", {}}});
  }
  const Value call = GeminiCli::dialect().translated(payload);
  const Value output = call["tool_response"]["returnDisplay"];
  return call["tool_name"].text() == "Bash" && output
             ? with_members(call, {{"tool_response", shell_response(output)}})
             : call;
}

}  // namespace

Dialect GeminiCli::dialect() {
  return {{{"run_shell_command", "Bash"},
           {"write_file", "Write"},
           {"replace", "Edit"},
           {"read_file", "Read"},
           {"glob", "Glob", {{"dir_path", "path"}}},
           {"grep_search", "Grep", {{"dir_path", "path"}}},
           {"web_fetch", "WebFetch"},
           {"google_web_search", "WebSearch"},
           {"activate_skill", "Skill", {{"name", "skill"}}},
           {"invoke_agent", "Agent", {{"agent_name", "subagent_type"}}}}};
}

Dialect::Names GeminiCli::events() {
  return {{"SessionStart", "SessionStart"}, {"BeforeTool", "PreToolUse"},
          {"AfterTool", "PostToolUse"},     {"AfterAgent", "Stop"},
          {"BeforeTool", "SubagentStart"},  {"AfterTool", "SubagentStop"}};
}

std::vector<Value> GeminiCli::read_hook(Value payload) {
  const Dialect::Names known = events();
  const auto event = std::ranges::find(known, payload["hook_event_name"].text(),
                                       &Dialect::Names::value_type::first);
  // `complete_task` is how a delegate ends, and no tool of a harness.
  if (event == known.end() || has_failed(payload) ||
      payload["tool_name"].text() == "complete_task") {
    return {};
  }
  std::vector<Value> payloads{tool_payload(
      with_members(payload, {{"hook_event_name", payload.values().string(event->second)},
                             {"last_assistant_message", payload["prompt_response"]}}))};
  add_delegate_event(payloads, payload["tool_response"]["llmContent"].at(0)["text"]);
  return payloads;
}

Value GeminiCli::answer_hook(Value payload, const HookDecision& decision) {
  const Values make = payload.values();
  HookDecision told = decision;
  // After a tool, a block would hide its result. Elsewhere the reason is added to it.
  if (decision.blocked && payload["hook_event_name"].text() == "AfterTool") {
    told.blocked = false;
    told.context += (told.context.empty() ? "" : "\n") + decision.reason;
  }
  const Value answer = HostAdapter::answer_hook(payload, told);
  if (const Value input = answer["hookSpecificOutput"]["updatedInput"]) {
    const Value arguments = dialect().host_input(payload["tool_name"].text(), input);
    return with_members(answer,
                        {{"hookSpecificOutput", make.object({{"tool_input", arguments}})}});
  }
  return answer;
}

}  // namespace hame
