// ~/.claude/projects/PROJECT/SESSION.jsonl, and its delegates in SESSION/subagents/.
#include <array>
#include <map>

#include <hame/base/text.hpp>
#include <hame/host/stream.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/logs/outline.hpp>
#include <hame/logs/records.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

// Text that Claude Code has put in the user's place.
bool is_injected(Value record, std::string_view text) {
  return record["isMeta"].is_true() || record["isCompactSummary"].is_true() ||
         text.starts_with("<system-reminder>") || text.starts_with("<local-command-") ||
         text.starts_with("<task-notification>");
}

// False if it has a block of an unknown type.
bool read_message(Value record, EpisodeEvents& events) {
  const bool from_user = record["type"].text() == "user";
  const Value content = record["message"]["content"];
  const auto say = [&](Value text) {
    if (!is_injected(record, text.text())) {
      events.say(from_user, text.text(), record["uuid"].text());
    }
  };
  if (!from_user) {
    events.start_turn(record["message"]["id"].text());  // one reply has a record for each block
  }
  if (content.is_string()) {
    say(content);
  }
  bool is_known = content.is_string() || content.is_array();
  for (const Value block : content.items()) {
    const std::string_view type = block["type"].text();
    if (type == "text") {
      say(block["text"]);
    } else if (type.ends_with("tool_use")) {
      events.call(block["id"].text(), block["name"].text(), block["input"]);
    } else if (type.ends_with("tool_result")) {
      events.answer(block["tool_use_id"].text(), block["content"], block["is_error"].is_true());
    } else {
      is_known &= type.ends_with("thinking") || type == "image" || type == "document";
    }
  }
  return is_known;
}

bool is_bookkeeping(std::string_view type) {
  constexpr std::array kinds{"system",          "summary",         "attachment",
                             "progress",        "queue-operation", "file-history-snapshot",
                             "last-prompt",     "custom-title",    "ai-title",
                             "permission-mode", "tools-used",      "call-started",
                             "atis-latch",      "cost-state"};
  return type.starts_with("api-request") || contains(kinds, type);
}

void read_file_of(const Services& services, const std::string& path, const ImportTarget& target) {
  std::map<std::string, EpisodeEvents> episodes;
  std::unordered_set<std::string> seen;  // a resumed session writes some records again
  read_records(
      services, path, target, {[&](Value record, uint64_t line) {
        const std::string_view type = record["type"].text();
        if (type != "user" && type != "assistant") {
          if (!is_bookkeeping(type)) {
            target.unknown(line);
          }
        } else if (!record["uuid"] || seen.insert(record["uuid"].str()).second) {
          const std::string delegate = record["agentId"] ? record["agentId"].str() : "delegate";
          const std::string name =
              record["sessionId"].str() + (record["isSidechain"].is_true() ? "/" + delegate : "");
          if (!read_message(record, episodes[name])) {
            target.unknown(line);
          }
        }
      }});
  for (const auto& [name, events] : episodes) {
    events.hand_over(target, name, name.empty() ? "" : "claude-code " + name);
  }
}

}  // namespace

bool ClaudeCode::recognises(std::string_view head) {
  const Outline outline(head, 1, 8);
  return outline.has("type") && outline.has_any({"sessionId", "leafUuid"}) &&
         !outline.has("projectHash");
}

void ClaudeCode::read(const Services& services, const std::string& path,
                      const ImportTarget& target) {
  read_file_of(services, path, target);
  for (const fs::path& delegate :
       transcripts_under(fs::path(path).replace_extension() / "subagents")) {
    read_file_of(services, delegate, target);
  }
}

}  // namespace hame
