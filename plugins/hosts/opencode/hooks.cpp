#include <fmt/format.h>

#include <hame/host/patch.hpp>
#include <hame/value/edit.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

// A server's tool is called SERVER_TOOL, and either name may have a `_` of its own.
Value with_server_tool(Value payload) {
  const std::string_view tool = payload["tool_name"].text();
  std::string_view owner;
  for (const Value server : payload["servers"].items()) {
    if (tool.starts_with(server.str() + "_") && server.text().size() > owner.size()) {
      owner = server.text();
    }
  }
  const Value name = owner.empty() ? payload["tool_name"]
                                   : payload.values().string(fmt::format(
                                         "mcp__{}__{}", owner, tool.substr(owner.size() + 1)));
  return with_members(payload, {{"tool_name", name}, {"servers", {}}});
}

}  // namespace

Dialect OpenCode::dialect() {
  const Dialect::Names file{{"filePath", "file_path"},
                            {"oldString", "old_string"},
                            {"newString", "new_string"},
                            {"replaceAll", "replace_all"}};
  return {{{"bash", "Bash"},
           {"write", "Write", file},
           {"edit", "Edit", file},
           {"read", "Read", file},
           {"glob", "Glob"},
           {"grep", "Grep"},
           {"webfetch", "WebFetch"},
           {"websearch", "WebSearch"},
           {"todowrite", "TodoWrite"},
           {"skill", "Skill", {{"name", "skill"}}},
           {"task", "Agent"}}};
}

std::vector<Value> OpenCode::read_hook(Value payload) {
  const std::string_view tool = payload["tool_name"].text();
  const Value response = payload["tool_response"];
  if (tool == "apply_patch") {
    return file_calls(payload, payload["tool_input"]["patchText"].text());
  }
  Value call = with_server_tool(dialect().translated(payload));
  if (tool == "bash" && response["output"]) {
    if (response["metadata"]["exit"].text() != "0") {
      return {};  // PostToolUse is for calls that succeed
    }
    call = with_members(call, {{"tool_response", shell_response(response["output"])}});
  }
  std::vector<Value> payloads{call};
  add_delegate_event(payloads, response["output"]);
  return payloads;
}

Value OpenCode::answer_hook(Value payload, const HookDecision& decision) {
  const Values make = payload.values();
  const std::string_view tool = payload["tool_name"].text();
  const HookDecision told = tool == "apply_patch" ? for_patch(decision) : decision;
  const bool objects = told.blocked || told.halted;
  const std::string note = objects ? told.reason + "\n" + told.context : told.context;
  return make.object({{"deny", objects ? make.string(told.reason) : Value()},
                      {"args", dialect().host_input(tool, make.try_parse(told.input))},
                      {"note", make.string(note)}});
}

}  // namespace hame
