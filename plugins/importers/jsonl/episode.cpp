#include "episode.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/trace/events.hpp>
#include <hame/value/json.hpp>

namespace hame::jsonl {
namespace {

bool is_given(Value value) {
  return value && !value.is_null();
}

// As Python, which wrote most of these logs, judges it.
bool is_truthy(Value value) {
  if (value.is_container()) {
    return value.size() > 0;
  }
  return value.is_string() ? !value.text().empty()
                           : value.is_true() || (value.is_number() && value.number() != 0);
}

Value either(Value first, Value second) {
  return is_truthy(first) ? first : second;
}

// A key in another letter case would otherwise be passed over, and its data lost in silence.
void check_case(Value object, std::initializer_list<std::string_view> keys) {
  for (const auto [key, value] : object.members()) {
    if (std::ranges::any_of(key.text(), is_upper) &&
        std::ranges::contains(keys, lower(key.text()))) {
      throw Error(fmt::format("write the key \"{}\" in lower case", key.text()));
    }
  }
}

std::string payload(Values make, std::string_view key, Value value) {
  return to_json(make.object({{key, value ? value : make.null()}}));
}

// Text, or a list of content blocks.
Value text_of(Value content, Values make) {
  if (content.is_string()) {
    return content;
  }
  std::vector<std::string> parts;
  for (const Value block : content.is_array()
                               ? content.items()
                               : make.array({&content, is_given(content) ? 1U : 0U}).items()) {
    parts.push_back(to_text(block["text"] ? block["text"] : block));
  }
  return make.string(fmt::format("{}", fmt::join(parts, "\n")));
}

void add_call(Value step, Value tool, std::vector<NewEvent>& events) {
  const Values make = step.values();
  const Value given = either(step["arguments"], step["args"]);
  const Value arguments = is_truthy(given) ? given.decoded() : make.object({});
  if (!tool.is_string()) {
    throw Error("`tool` must be the tool's name, as a string");
  }
  if (!arguments.is_object()) {
    throw Error(R"(its arguments must be an object, such as {"id": "A1"})");
  }
  const Value names =
      make.object({{"host_name", tool},
                   {"logical_id", step["logical_id"].is_string() ? step["logical_id"] : Value()}});
  events.push_back(
      {event_kind::call_started,
       to_json(make.object({{"tool", names},
                            {"arguments", arguments},
                            {"turn", step["turn"].is_number() ? step["turn"] : Value()}}))});
  if (is_truthy(step["error"])) {
    events.push_back({event_kind::call_failed, payload(make, "error", step["error"])});
  } else if (!step["unanswered"].is_true()) {
    events.push_back({event_kind::call_completed,
                      payload(make, "result", step["result"] ? step["result"] : step["output"])});
  }
}

// False if the step is of no known type.
bool add_step(Value step, std::vector<NewEvent>& events) {
  if (!step.is_object()) {
    throw Error("a step must be an object");
  }
  check_case(
      step, {"tool", "args", "arguments", "result", "output", "error", "role", "content", "text"});
  const std::string role = lower(trim(either(step["role"], step["type"]).text()));
  const bool is_speaker = role == "user" || role == "assistant";
  // A message may have a `name` too: its speaker's.
  const bool names_a_tool = (!is_speaker && role != "system") || step["args"] || step["arguments"];
  if (const Value tool = either(step["tool"], names_a_tool ? step["name"] : Value());
      is_truthy(tool)) {
    add_call(step, tool, events);
  } else if (is_speaker) {
    const Value text = text_of(either(step["content"], step["text"]), step.values());
    events.push_back({role == "user" ? event_kind::user_message : event_kind::assistant_message,
                      payload(step.values(), "text", text)});
  } else {
    return false;
  }
  return true;
}

}  // namespace

ParsedEpisode parse_episode(Value record) {
  check_case(record, {"episode_id", "steps", "outcome", "inputs", "task"});
  const Value steps = record["steps"];
  const Value outcome = record["outcome"];
  if (is_given(steps) && !steps.is_array()) {
    throw Error("`steps` must be an array");
  }
  if (is_given(outcome) && !outcome.is_object()) {
    throw Error(R"(`outcome` must be an object, such as {"reward": 1})");
  }
  if (is_given(record["inputs"]) && !record["inputs"].is_object()) {
    throw Error(R"(`inputs` must be an object, such as {"email": "ada@example.com"})");
  }
  check_case(outcome, {"reward", "verdict"});
  ParsedEpisode episode{is_given(record["episode_id"]) ? to_text(record["episode_id"]) : ""};
  const Value header = record.values().object(
      {{"task", record["task"]}, {"inputs", record["inputs"]}, {"meta", record["meta"]}});
  episode.events.reserve(2 * steps.size() + 3);
  episode.events.push_back({event_kind::episode_started, to_json(header)});
  for (size_t i = 0; i < steps.size(); ++i) {
    try {
      episode.unknown_steps += add_step(steps.at(i), episode.events) ? 0 : 1;
    } catch (const Error& error) {
      throw Error(fmt::format("step {}: {}", i + 1, error.what()));
    }
  }
  if (is_given(outcome)) {
    episode.events.push_back(
        {outcome["reward"] ? event_kind::reward : event_kind::verdict, to_json(outcome)});
  }
  episode.events.push_back({event_kind::episode_finished, "{}"});
  return episode;
}

}  // namespace hame::jsonl
