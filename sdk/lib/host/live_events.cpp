#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/host.hpp>
#include <hame/host/live_events.hpp>
#include <hame/trace/events.hpp>

namespace hame {
namespace {

std::string_view event_in(Value payload) {
  return first_of({payload["hook_event_name"], payload["hook"]}).text();
}

}  // namespace

std::string call_id_in(Value payload) {
  for (const char* key :
       {"call_id", "tool_call_id", "tool_use_id", "callID", "invocation_id", "id"}) {
    if (const std::string_view id = first_of({payload[key]}).text(); !id.empty()) {
      return std::string(id);
    }
  }
  return "";
}

std::vector<NewEvent> events_of(const HookedCall& call) {
  if (call.tool.empty()) {
    throw UsageError("the payload of a tool's hook must name the tool");
  }
  if (!call.id.empty()) {
    std::vector<NewEvent> events{call_event(call.id, call.tool, call.arguments)};
    if (call.has_ended) {
      events.push_back(result_event(call.id, call.tool, call.result, call.failed));
    }
    return events;
  }
  // Its arguments then tell a call from those that overlap it, or were denied.
  const std::string likeness = sha256(call.tool + to_json(call.arguments)).substr(0, 16);
  NewEvent event = call.has_ended ? result_event(likeness, call.tool, call.result, call.failed)
                                  : call_event(likeness, call.tool, call.arguments);
  event.id.clear();
  return {event};
}

std::string episode_in(Value payload) {
  const std::string session =
      first_of({payload["episode_id"], payload["session_id"], payload["sessionId"]}).str();
  const bool is_delegates =
      payload["agent_id"].is_string() && !event_in(payload).starts_with("Subagent");
  return (session.empty() ? "session" : session) +
         (is_delegates ? "/" + payload["agent_id"].str() : "");
}

std::optional<HookedCall> call_in(Value payload) {
  const std::string_view event = event_in(payload);
  const bool failed = event == "PostToolUseFailure" || event == "PostToolBatchFailure";
  if (!failed && event != "PreToolUse" && event != "PostToolUse") {
    return std::nullopt;
  }
  const Value result = first_of(
      {failed ? payload["error"] : Value(), payload["tool_response"], payload["tool_result"]});
  return HookedCall{call_id_in(payload),
                    payload["tool_name"].str(),
                    payload["tool_input"],
                    event != "PreToolUse",
                    result,
                    failed || result["isError"].is_true()};
}

std::vector<NewEvent> other_events_in(Value payload, std::string_view event) {
  const Value said =
      event == "Stop" ? first_of({payload["last_assistant_message"], payload["prompt_response"]})
                      : first_of({payload["prompt"], payload["user_prompt"]});
  if ((event == "UserPromptSubmit" || event == "Stop") && !trim(said.text()).empty()) {
    return {message_event(event != "Stop", said.text())};
  }
  if (event == "SessionStart" || event == "SessionEnd") {
    return {{event == "SessionStart" ? event_kind::episode_started : event_kind::episode_finished,
             "{}"}};
  }
  if (event == "SubagentStart" || event == "SubagentStop") {
    return {
        {event == "SubagentStart" ? event_kind::delegate_started : event_kind::delegate_finished,
         to_json(payload.values().object(
             {{"agent", first_of({payload["agent_type"], payload["subagent_type"]})},
              {"agent_id", payload["agent_id"]}}))}};
  }
  return {};
}

void HostAdapter::read_events(Value payload, const ImportTarget& target) {
  const auto call = call_in(payload);
  target.add(episode_in(payload), "",
             call ? events_of(*call) : other_events_in(payload, event_in(payload)));
}

ProjectHooks HostAdapter::project_hooks(const std::string&) {
  throw Error("this host has no hooks to install; have it pipe each payload to `hame-hook HOST`");
}

}  // namespace hame
