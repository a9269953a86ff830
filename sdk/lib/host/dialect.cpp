#include <hame/base/file.hpp>
#include <hame/base/text.hpp>
#include <hame/host.hpp>
#include <hame/host/dialect.hpp>
#include <hame/value/edit.hpp>

namespace hame {
namespace {

Value renamed(Value object, const Dialect::Names& names, bool to_host) {
  std::vector<Values::Field> fields;
  for (const auto [key, value] : object.members()) {
    fields.emplace_back(key.text(), value);
    for (const auto& [host_name, name] : names) {
      if (key.text() == (to_host ? name : host_name)) {
        fields.back().first = to_host ? host_name : name;
      }
    }
  }
  return object.values().object(fields);
}

Value text_if(Values make, bool wanted, std::string_view text) {
  return wanted ? make.string(text) : Value();
}

}  // namespace

std::vector<std::string> Dialect::host_names(const std::vector<std::string>& names) const {
  std::vector<std::string> found;
  for (const Tool& tool : tools) {
    // A name may carry a rule, as `Bash(git *)` does.
    const auto is_it = [&](std::string_view name) {
      return name.substr(0, name.find('(')) == tool.name;
    };
    if (std::ranges::any_of(names, is_it)) {
      found.emplace_back(tool.host_name);
    }
  }
  return found;
}

Value Dialect::translated(Value payload) const {
  const auto tool = std::ranges::find(tools, payload["tool_name"].text(), &Tool::host_name);
  if (tool == tools.end()) {
    return payload;
  }
  const Values make = payload.values();
  Value input = payload["tool_input"].is_object()
                    ? renamed(payload["tool_input"], tool->arguments, false)
                    : make.object({});
  if (const Value file = input["file_path"]; file.is_string()) {
    const fs::path path = (fs::path(payload["cwd"].text()) / file.text()).lexically_normal();
    input = with_members(input, {{"file_path", make.string(path.native())}});
  }
  return with_members(payload, {{"tool_name", make.string(tool->name)}, {"tool_input", input}});
}

Value Dialect::host_input(std::string_view host_name, Value input) const {
  const auto tool = std::ranges::find(tools, host_name, &Tool::host_name);
  return tool == tools.end() || !input ? input : renamed(input, tool->arguments, true);
}

Value shell_response(Value output) {
  const Values make = output.values();
  return make.object(
      {{"stdout", output}, {"stderr", make.string("")}, {"interrupted", make.boolean(false)}});
}

void add_delegate_event(std::vector<Value>& payloads, Value report) {
  const Value call = payloads.back();
  if (call["tool_name"].text() != "Agent") {
    return;
  }
  const Values make = call.values();
  const bool starts = call["hook_event_name"].text() == "PreToolUse";
  payloads.push_back(
      make.object({{"hook_event_name", make.string(starts ? "SubagentStart" : "SubagentStop")},
                   {"cwd", call["cwd"]},
                   {"transcript_path", call["transcript_path"]},
                   {"agent_type", call["tool_input"]["subagent_type"]},
                   {"stop_hook_active", starts ? Value() : make.boolean(false)},
                   {"last_assistant_message", report}}));
}

Value HostAdapter::answer_hook(Value payload, const HookDecision& decision) {
  const Values make = payload.values();
  const Value event = payload["hook_event_name"];
  const Value input = decision.blocked ? Value() : make.try_parse(decision.input);
  const bool denies_permission = decision.blocked && event.text() == "PermissionRequest";
  const bool blocks = decision.blocked && !denies_permission;
  const Value denial =
      make.object({{"behavior", make.string("deny")}, {"message", make.string(decision.reason)}});
  const Value specific = make.object(
      {{"hookEventName", event},
       {"additionalContext", text_if(make, !decision.context.empty(), decision.context)},
       {"permissionDecision", text_if(make, input.is_object(), "allow")},
       {"updatedInput", input},
       {"decision", denies_permission ? denial : Value()}});
  return make.object({{"decision", text_if(make, blocks, "block")},
                      {"reason", text_if(make, blocks, decision.reason)},
                      {"continue", decision.halted ? make.boolean(false) : Value()},
                      {"stopReason", text_if(make, decision.halted, decision.reason)},
                      {"hookSpecificOutput", specific.size() > 1 ? specific : Value()}});
}

}  // namespace hame
