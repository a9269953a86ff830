// Codex's calls for a capture, from its hooks and from ~/.codex/sessions/Y/M/D/rollout-*.jsonl.
// The two name them differently. Hooks cannot give the transcript's names, so those are mapped.
#include <array>
#include <map>
#include <utility>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/host/dialect.hpp>
#include <hame/host/live_events.hpp>
#include <hame/host/stream.hpp>
#include <hame/logs/outline.hpp>
#include <hame/logs/records.hpp>
#include <hame/value/edit.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

struct Ending {
  Value result;
  bool failed = false;
};

Ending shell_ending(Values make, std::string_view exit_code, std::string_view output) {
  return exit_code == "0"
             ? Ending{make.string(output)}
             : Ending{make.string(fmt::format("Exit code {}\n{}", exit_code, output)), true};
}

// From the text for the model, which has lines about the run before "Output:".
Ending ending_from_output(Values make, Value output) {
  if (output.is_array() && output.size() > 1 && output.at(0)["text"].text().ends_with("Output:")) {
    return {make.array_of(output.items() | std::views::drop(1), std::identity())};
  }
  if (const Value held = output.decoded(); held["metadata"]["exit_code"]) {
    return shell_ending(make, held["metadata"]["exit_code"].text(), held["output"].text());
  }
  const std::string_view text = output.text();
  constexpr std::string_view divider = "\nOutput:\n";
  if (const size_t end = text.find(divider); end != std::string_view::npos) {
    for (const std::string_view line : lines_of(text.substr(0, end))) {
      if (line.starts_with("Exit code: ") || line.starts_with("Process exited with code ")) {
        return shell_ending(make, line.substr(line.rfind(' ') + 1),
                            text.substr(end + divider.size()));
      }
    }
  }
  return {output, text.starts_with("Command blocked by") ||
                      text.starts_with("Tool call blocked by") ||
                      text.starts_with("apply_patch verification failed") ||
                      output.at(0)["text"].text().starts_with("Script failed")};
}

// Nothing for an item that tells no more than the call's output does.
std::optional<Ending> ending_from_item(Value item) {
  if (item["type"].text() == "CommandExecution" && item["exit_code"].is_number()) {
    return shell_ending(item.values(), item["exit_code"].text(), item["aggregated_output"].text());
  }
  if (item["type"].text() == "McpToolCall") {
    return Ending{first_of({item["result"], item["error"]}), item["status"].text() == "failed"};
  }
  return std::nullopt;
}

Value as_command(Values make, std::string_view text) {
  return make.object({{"command", make.string(text)}});
}

std::string patch_from(Value changes) {
  std::string patch = "*** Begin Patch\n";
  for (const auto [path, change] : changes.members()) {
    const std::string_view type = change["type"].text();
    patch += fmt::format("*** {} File: {}\n",
                         type == "add"      ? "Add"
                         : type == "delete" ? "Delete"
                                            : "Update",
                         path.text());
    for (const std::string_view line : lines_of(type == "add" ? change["content"].text() : "")) {
      patch += fmt::format("+{}\n", line);
    }
    patch += change["unified_diff"].text();
  }
  return patch + "*** End Patch\n";
}

class Rollout {
 public:
  // False if the record is of an unknown type.
  bool add(Value record) {
    const std::string_view type = record["type"].text();
    const Value payload = record["payload"];
    if (type == "response_item") {
      return add_response_item(payload);
    }
    if (type == "session_meta" && name.empty()) {
      const std::string parent = first_of({payload["session_id"], payload["id"]}).str();
      name = parent == payload["id"].text() ? parent : parent + "/" + payload["id"].str();
    } else if (payload["type"].text() == "item_completed") {
      add_item(payload["item"]);
    }
    return contains(
        std::array{"session_meta", "event_msg", "turn_context", "world_state", "compacted",
                   "token_usage_record", "inter_agent_communication_metadata"},
        type);
  }

  std::string name;
  EpisodeEvents events;
  std::vector<std::string> delegates;  // their threads' ids

 private:
  bool add_response_item(Value item) {
    const Values make = item.values();
    const std::string_view type = item["type"].text();
    const std::string_view id = item["call_id"].text();
    if (type == "message") {
      const std::string text = text_of(item["content"]);
      const std::string_view role = item["role"].text();
      // Codex puts its own notices in the user's place, each in a tag.
      const bool is_notice = (text.starts_with('<') && trim(text).ends_with('>')) ||
                             text.starts_with("# AGENTS.md instructions");
      if (role == "assistant" || (role == "user" && !is_notice)) {
        events.say(role == "user", text);
      }
    } else if (type == "function_call" || type == "custom_tool_call" ||
               type == "local_shell_call") {
      add_call(item, id);
    } else if (type.ends_with("_call_output")) {
      // A script that made no call of its own is the only trace of what was tried.
      if (const auto script = scripts_.extract(std::string(id))) {
        events.call(id, "exec", make.string(script.mapped()));
      }
      if (events.awaits(id)) {
        const Ending ending = ending_from_output(make, item["output"]);
        events.answer(id, ending.result, ending.failed);
      }
      in_reply_ = false;
    } else {
      return contains(
          std::array{"reasoning", "ghost_snapshot", "additional_tools", "agent_message",
                     "compaction", "tool_search_call", "tool_search_output", "web_search_call"},
          type);
    }
    return true;
  }

  void add_call(Value item, std::string_view id) {
    const Values make = item.values();
    if (!std::exchange(in_reply_, true)) {
      events.start_turn();
    }
    const std::string_view tool = item["name"] ? item["name"].text() : "local_shell";
    const Value arguments = first_of({item["arguments"], item["input"], item["action"]}).decoded();
    if (const std::string_view server = item["namespace"].text(); server.starts_with("mcp__")) {
      events.call(id,
                  fmt::format("{}__{}", server.substr(0, server.find_last_not_of('_') + 1), tool),
                  arguments);
    } else if (tool == "exec_command" && arguments.is_object()) {
      events.call(id, "Bash",
                  with_members(arguments, {{"command", arguments["cmd"]}, {"cmd", {}}}));
    } else if (tool == "apply_patch" && arguments.is_string()) {
      events.call(id, tool, as_command(make, arguments.text()));
    } else if (tool == "exec" && item["input"]) {
      scripts_[std::string(id)] = item["input"].text();
    } else {
      events.call(id, tool, arguments);
    }
  }

  void add_item(Value item) {
    const Values make = item.values();
    const std::string_view type = item["type"].text();
    const std::string_view id = item["id"].text();
    for (const Value thread : {item["agent_thread_id"], item["receiver_thread_ids"].at(0)}) {
      if (thread.is_string() && !contains(delegates, thread.text())) {
        delegates.push_back(thread.str());
      }
    }
    // In code mode a script makes the calls, and only these items show them.
    if (id.starts_with("exec-")) {
      scripts_.clear();
      if (type == "CommandExecution") {
        events.call(id, "Bash",
                    as_command(make, item["command"].at(item["command"].size() - 1).text()));
      } else if (type == "McpToolCall") {
        events.call(id, fmt::format("mcp__{}__{}", item["server"].text(), item["tool"].text()),
                    item["arguments"]);
      } else if (type == "FileChange") {
        events.call(id, "apply_patch", as_command(make, patch_from(item["changes"])));
        events.answer(id, first_of({item["stdout"], item["status"]}),
                      item["status"].text() != "completed");
      }
    }
    if (const auto ending = ending_from_item(item); ending && events.awaits(id)) {
      events.answer(id, ending->result, ending->failed);
    }
  }

  std::map<std::string, std::string> scripts_;
  bool in_reply_ = false;
};

// A hook is not told how a shell command exited.
std::optional<Ending> ending_in_transcript(Value payload, const std::string& id) {
  constexpr size_t tail_bytes = size_t{4} << 20;
  const fs::path path = string_of(payload["transcript_path"]);
  std::error_code unreadable;
  const std::string tail =
      fs::is_regular_file(path, unreadable) ? read_tail(path, tail_bytes) : "";
  const size_t at = tail.rfind(fmt::format(R"("type":"CommandExecution","id":"{}")", id));
  if (at == std::string::npos) {
    return std::nullopt;
  }
  const size_t start = tail.rfind('\n', at) + 1;
  const Value item = payload.values().try_parse(
      tail.substr(start, tail.find('\n', at) - start))["payload"]["item"];
  return item ? ending_from_item(item) : std::nullopt;
}

void read_rollout(const Services& services, const fs::path& path, const ImportTarget& target,
                  std::vector<fs::path>& read) {
  read.push_back(path);
  Rollout rollout;
  read_records(services, path, target, {[&](Value record, uint64_t line) {
                 if (!rollout.add(record)) {
                   target.unknown(line);
                 }
               }});
  rollout.events.hand_over(target, rollout.name,
                           rollout.name.empty() ? "" : "codex " + rollout.name);
  for (const std::string& thread : rollout.delegates) {
    for (const auto& entry : fs::directory_iterator(path.parent_path())) {
      if (entry.path().native().ends_with("-" + thread + ".jsonl") &&
          !contains(read, entry.path().native())) {
        read_rollout(services, entry, target, read);
      }
    }
  }
}

}  // namespace

void Codex::read_events(Value payload, const ImportTarget& target) {
  auto call = call_in(payload);
  if (!call) {
    HostAdapter::read_events(payload, target);
    return;
  }
  for (const std::string_view group : {"multi_agent_v1", "collaboration"}) {
    call->tool.erase(0, call->tool.starts_with(group) ? group.size() : 0);
  }
  if (call->has_ended && (call->tool == "Bash" || call->tool == "apply_patch")) {
    const Ending ending =
        call->tool == "Bash"
            ? ending_in_transcript(payload, call->id).value_or(Ending{call->result})
            : ending_from_output(payload.values(), call->result);
    call->result = ending.result;
    call->failed = ending.failed;
  }
  target.add(episode_in(payload), "", events_of(*call));
}

bool Codex::recognises(std::string_view head) {
  const Outline outline(head, 1, 1);
  return outline.has("payload") && outline.has_any({"type=session_meta", "type=response_item"});
}

void Codex::read(const Services& services, const std::string& path, const ImportTarget& target) {
  std::vector<fs::path> read;
  read_rollout(services, fs::absolute(path), target, read);
}

}  // namespace hame
