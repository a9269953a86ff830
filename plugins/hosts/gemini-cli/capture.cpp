// Gemini CLI's calls for a capture, from its hooks and from ~/.gemini/tmp/PROJECT/chats/. A chat
// is one document, or lines in which a message is written again each time that it changes.
#include <array>

#include <hame/base/text.hpp>
#include <hame/host/live_events.hpp>
#include <hame/host/stream.hpp>
#include <hame/logs/outline.hpp>
#include <hame/logs/records.hpp>
#include <hame/trace/events.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

std::string_view between(std::string_view text, std::string_view opening,
                         std::string_view closing) {
  const bool is_wrapped = text.starts_with(opening) && text.ends_with(closing) &&
                          text.size() >= opening.size() + closing.size();
  return is_wrapped ? text.substr(opening.size(), text.size() - opening.size() - closing.size())
                    : text;
}

// Takes off what Gemini CLI wraps around a tool's text for the model.
void set_result(HookedCall& call, Values make, Value shown) {
  call.has_ended = true;
  const std::string whole = text_of(shown);
  if (call.failed || (whole.empty() && !shown.is_string())) {
    call.result = shown;
    return;
  }
  std::string_view text = between(whole, "<untrusted_context>\n", "\n</untrusted_context>");
  if (call.tool == "run_shell_command" && text.starts_with("Output: ")) {
    text = text.substr(0, text.rfind("\nProcess Group PGID: "))
               .substr(std::string_view("Output: ").size());
  }
  if (const size_t at = text.rfind("\nExit Code: ");
      call.tool == "run_shell_command" && at != std::string_view::npos) {
    call.failed = !text.substr(at).starts_with("\nExit Code: 0");
  }
  call.result = make.string(text);
}

// False if it is of an unknown type.
bool read_message(Value message, EpisodeEvents& events) {
  const std::string_view type = message["type"].text();
  const std::string text = text_of(message["content"]);
  if (type != "user" && type != "gemini") {
    return contains(std::array{"info", "warning", "error"}, type);
  }
  if (!text.starts_with("<session_context>")) {
    events.say(type == "user", text, message["id"].text());
  }
  events.start_turn();
  for (const Value call : message["toolCalls"].items()) {
    events.call(call["id"].text(), call["name"].text(), call["args"]);
  }
  for (const Value entry : message["toolCalls"].items()) {
    if (const Value result = entry["result"]; result.size() > 0) {
      const Value response = result.at(0)["functionResponse"]["response"];
      HookedCall call{.tool = entry["name"].str(),
                      .failed = response["error"] || entry["status"].text() == "error"};
      set_result(call, message.values(),
                 first_of({response["error"], response["output"], response, result}));
      events.answer(entry["id"].text(), call.result, call.failed, call.tool);
    }
  }
  return true;
}

// Returns the session's id.
std::string read_chat(const Services& services, const std::string& path,
                      const ImportTarget& target) {
  std::string session;
  std::vector<std::pair<std::string, uint64_t>> messages;  // each one's latest JSON, and its line
  std::unordered_map<std::string, size_t> places;
  const auto keep = [&](Value message, uint64_t line) {
    const size_t place =
        message["id"] ? places.try_emplace(message["id"].str(), messages.size()).first->second
                      : messages.size();
    messages.resize(std::max(messages.size(), place + 1));
    messages[place] = {to_json(message), line};
  };
  const auto visit = [&](Value record, uint64_t line) {
    if (record["type"]) {
      keep(record, line);
    } else if (record["sessionId"] || record["$set"]) {
      session = session.empty() ? record["sessionId"].str() : session;
      for (const Value message :
           first_of({record["messages"], record["$set"]["messages"]}).items()) {
        keep(message, line);
      }
    } else if (!record["$rewindTo"]) {  // what was rewound did happen
      target.unknown(line);
    }
  };
  read_records(services, path, target, {visit});
  EpisodeEvents events;
  ValueTable table;
  for (const auto& [json, line] : messages) {
    table.clear();
    if (!read_message(table.parse(json), events)) {
      target.unknown(line);
    }
  }
  events.hand_over(target, session, session.empty() ? "" : "gemini-cli " + session);
  return session;
}

}  // namespace

void GeminiCli::read_events(Value payload, const ImportTarget& target) {
  const Values make = payload.values();
  const std::string_view event =
      first_of({payload["hook_event_name"], payload["hook"], payload["event"]}).text();
  std::vector<NewEvent> events;
  if (event == "BeforeTool" || event == "AfterTool") {
    HookedCall call{call_id_in(payload), first_of({payload["tool_name"], payload["name"]}).str(),
                    first_of({payload["tool_input"], payload["args"]})};
    const Value response = payload["tool_response"];
    const Value error =
        first_of({response["error"]["message"], response["error"], payload["error"]});
    call.failed = static_cast<bool>(error);
    if (const Value shown = first_of({error, response["llmContent"]});
        event == "AfterTool" && shown) {
      set_result(call, make, shown);
    } else if (event == "AfterTool") {
      call.has_ended = true;
      call.result = first_of({payload["result"], payload["output"], response});
    }
    events = events_of(call);
  } else if (const Value tools = first_of({payload["available_tools"], payload["tools"]});
             event == "BeforeToolSelection" && tools) {
    const auto entry = [&](Value tool) {
      return make.object(
          {{"host_name", first_of({tool["name"], tool})}, {"description", tool["description"]}});
    };
    events = {{event_kind::toolset,
               to_json(make.object({{"tools", make.array_of(tools.items(), entry)}}))}};
  } else {
    events = other_events_in(payload, event == "BeforeAgent"  ? "UserPromptSubmit"
                                      : event == "AfterAgent" ? "Stop"
                                                              : event);
  }
  target.add(episode_in(payload), "", events);
}

bool GeminiCli::recognises(std::string_view head) {
  const Outline outline(head, 1, 1);
  return outline.has("sessionId") && outline.has("projectHash");
}

void GeminiCli::read(const Services& services, const std::string& path,
                     const ImportTarget& target) {
  const std::string session = read_chat(services, path, target);
  if (!session.empty() && replaced(slug(session), "_", "-") == session) {
    for (const fs::path& delegate :
         transcripts_under(fs::absolute(path).parent_path() / session)) {
      read_chat(services, delegate, target);
    }
  }
}

}  // namespace hame
