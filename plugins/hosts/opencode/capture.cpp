// OpenCode's calls for a capture: from capture.js or jdsl's shim, from `opencode export`, and from
// its database, ~/.local/share/opencode/opencode.db. A delegate has a session of its own.
#include <array>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/host/live_events.hpp>
#include <hame/logs/outline.hpp>
#include <hame/logs/records.hpp>
#include <hame/store/database.hpp>
#include <hame/trace/events.hpp>
#include <hame/value/edit.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

constexpr std::string_view database_start = "SQLite format 3";

// `ending` is a tool part's state, or what the hook after a tool is given.
void set_result(HookedCall& call, Value ending) {
  const Value exit_code = ending["metadata"]["exit"];
  call.result = first_of(
      {ending["error"], ending["output"], ending["structuredContent"], ending["content"]});
  call.has_ended = static_cast<bool>(call.result);
  call.failed = ending["error"] || (exit_code && exit_code.text() != "0");
  if (call.failed && !ending["error"]) {
    call.result = ending.values().string(
        fmt::format("Exit code {}\n{}", exit_code.text(), call.result.text()));
  }
}

HookedCall call_of_part(Value part) {
  HookedCall call{part["callID"].str(), part["tool"].str(), part["state"]["input"]};
  set_result(call, part["state"]);
  return call;
}

// False if it is of an unknown type.
bool read_part(Value part, bool from_user, EpisodeEvents& events) {
  const std::string_view type = part["type"].text();
  if (type == "text" && !part["synthetic"].is_true()) {
    events.say(from_user, part["text"].text(), part["id"].text());
  } else if (type == "step-start") {
    events.start_turn();
  } else if (type == "tool" && part["state"]["status"].text() != "pending") {
    const HookedCall call = call_of_part(part);
    events.call(call.id, call.tool, call.arguments);
    if (call.has_ended) {
      events.answer(call.id, call.result, call.failed);
    }
  }
  return contains(std::array{"text", "tool", "step-start", "step-finish", "reasoning", "patch",
                             "snapshot", "file", "agent", "subtask", "compaction", "retry"},
                  type);
}

void read_export(Value session, uint64_t line, const ImportTarget& target) {
  EpisodeEvents events;
  for (const Value message : session["messages"].items()) {
    events.start_turn();
    for (const Value part : message["parts"].items()) {
      if (!read_part(part, message["info"]["role"].text() == "user", events)) {
        target.unknown(line);
      }
    }
  }
  const std::string name = session["info"]["id"].str();
  events.hand_over(target, name, name.empty() ? "" : "opencode " + name);
}

void read_database(const Services& services, const std::string& path, const ImportTarget& target) {
  Database database(path, true);
  ValueTable table;
  for (Query sessions = database.query("SELECT id FROM session ORDER BY time_created");
       sessions.next();) {
    services.stop_if_cancelled();
    const std::string name = sessions.text(0);
    EpisodeEvents events;
    Query parts = database.query(
        "SELECT part.data, json_extract(message.data, '$.role'), part.id FROM message JOIN part "
        "ON message_id = message.id "
        "WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id",
        name);
    while (parts.next()) {
      table.clear();
      const Value part = table.try_parse(parts.text(0));
      if (!part || !read_part(with_members(part, {{"id", table.string(parts.text(2))}}),
                              parts.text(1) == "user", events)) {
        target.unknown(1);
      }
    }
    events.hand_over(target, name, "opencode " + name);
  }
}

std::vector<NewEvent> events_in_envelope(Value payload) {
  const std::string_view hook = payload["hook"].text();
  if (hook.starts_with("tool.execute.")) {
    const Value error = first_of({payload["error"]});
    return events_of({call_id_in(payload), payload["tool"].str(), payload["args"],
                      hook.ends_with("after"), first_of({error, payload["result"]}),
                      static_cast<bool>(error)});
  }
  if (contains(std::array{"session.error", "session.idle", "session.updated", "session.status",
                          "session.compacted"},
               hook)) {
    return {
        {event_kind::annotation, to_json(payload.values().object(
                                     {{"hook", payload["hook"]}, {"error", payload["error"]}}))}};
  }
  const bool ends =
      contains(std::array{"session.deleted", "session.finished", "session.ended"}, hook);
  return other_events_in(payload, ends                        ? "SessionEnd"
                                  : hook == "session.created" ? "SessionStart"
                                                              : "");
}

// The arguments of one of a plugin's callbacks.
std::vector<NewEvent> events_in_callback(std::string_view hook, Value input, Value output) {
  if (hook.starts_with("tool.execute.")) {
    HookedCall call{input["callID"].str(), input["tool"].str(),
                    first_of({input["args"], output["args"]})};
    set_result(call, output);
    return events_of(call);
  }
  if (const Value part = input["event"]["properties"]["part"];
      part["state"]["status"].text() == "error") {
    return events_of(call_of_part(part));
  }
  if (const std::string text = text_of(first_of({output["parts"], output["text"]}));
      !text.empty()) {
    return {message_event(hook == "chat.message", text)};
  }
  return other_events_in(input,
                         input["event"]["type"].text() == "session.created" ? "SessionStart" : "");
}

}  // namespace

void OpenCode::read_events(Value payload, const ImportTarget& target) {
  if (const Value input = payload["input"]; !payload["session_id"]) {
    const Value about = input["event"]["properties"];
    target.add(first_of({input["sessionID"], about["sessionID"], about["part"]["sessionID"],
                         about["info"]["id"]})
                   .text(),
               "", events_in_callback(payload["hook"].text(), input, payload["output"]));
  } else {
    target.add(episode_in(payload), "", events_in_envelope(payload));
  }
}

bool OpenCode::recognises(std::string_view head) {
  if (head.starts_with(database_start)) {
    return head.contains("part_message_id") || head.contains("CREATE TABLE `part`");
  }
  const Outline outline(head, 2, 1);
  return outline.has("info.id") && outline.has("messages.info");
}

void OpenCode::read(const Services& services, const std::string& path,
                    const ImportTarget& target) {
  if (fs::is_regular_file(path) && read_file(path, database_start.size()) == database_start) {
    read_database(services, path, target);
  } else {
    read_records(services, path, target,
                 {[&](Value record, uint64_t line) { read_export(record, line, target); }});
  }
}

}  // namespace hame
