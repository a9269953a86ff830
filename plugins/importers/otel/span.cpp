// The attributes of the GenAI conventions, old and new, of OpenInference, and of the libraries
// that have their own names for a tool's arguments and result.
#include "span.hpp"

#include <charconv>
#include <map>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/value/json.hpp>

namespace hame::otel {
namespace {

// OTLP wraps every value in an object that names its type.
Value unwrapped(Value any) {
  const std::string_view type = any.key_at(0).text();
  const Value held = any.at(0);
  if (type == "arrayValue") {
    return any.values().array_of(held["values"].items(), unwrapped);
  }
  if (type == "kvlistValue") {
    std::vector<Values::Field> fields;
    for (const Value entry : held["values"].items()) {
      fields.emplace_back(entry["key"].text(), unwrapped(entry["value"]));
    }
    return any.values().object(fields);
  }
  return type == "intValue" ? any.values().try_parse(held.text()) : held;
}

class Attributes {
 public:
  explicit Attributes(Value given) : nested_(given) {
    for (size_t i = 0; i < given.size(); ++i) {
      const Value entry = given.at(i);
      all.emplace_back(given.is_array()
                           ? Values::Field(entry["key"].text(), unwrapped(entry["value"]))
                           : Values::Field(given.key_at(i).text(), entry));
    }
  }

  // The first of the keys that is there. Some viewers nest the parts of a dotted key.
  Value find(std::initializer_list<std::string_view> keys) const {
    for (const std::string_view key : keys) {
      const auto found = std::ranges::find(all, key, &Values::Field::first);
      Value value = found == all.end() ? nested(nested_, key) : found->second;
      if (first_of({value}) && value.text() != "__REDACTED__") {
        return value;
      }
    }
    return {};
  }

  std::vector<Values::Field> all;

 private:
  static Value nested(Value object, std::string_view key) {
    const size_t dot = key.find('.');
    return !object.is_object() ? Value()
           : dot == std::string_view::npos
               ? object[key]
               : nested(object[key.substr(0, dot)], key.substr(dot + 1));
  }

  Value nested_;
};

std::string json_of(Value value) {
  return value ? to_json(value) : "";
}

struct Message {
  std::string role;
  std::string text;
  std::vector<Mention> results;
  std::map<size_t, Mention> calls;
};

std::vector<Message> messages_with_parts(Value list) {
  std::vector<Message> messages;
  for (const Value entry : list.decoded().items()) {
    Message& message =
        messages.emplace_back(Message{entry["role"].str(), text_of(entry["content"])});
    for (const Value part : entry["parts"].items()) {
      const std::string_view type = part["type"].text();
      const std::string id = first_of({part["id"]}).str();
      if (type == "text") {
        message.text += text_of(part["content"]);
      } else if (type == "tool_call") {
        message.calls[message.calls.size()] = {id, part["name"].str(), json_of(part["arguments"])};
      } else if (type == "tool_call_response") {
        message.results.push_back({id, "", json_of(first_of({part["response"], part["result"]}))});
      }
    }
  }
  return messages;
}

// Takes "N." off the front of the key.
size_t take_index(std::string_view& key) {
  size_t index = 0;
  const char* end = std::from_chars(key.data(), key.data() + key.size(), index).ptr;
  key.remove_prefix(std::min(static_cast<size_t>(end - key.data()) + 1, key.size()));
  return index;
}

// From keys such as PREFIX.2.message.tool_calls.0.tool_call.function.name.
std::vector<Message> numbered_messages(const Attributes& attributes, std::string_view prefix) {
  std::map<size_t, Message> found;
  for (auto [key, value] : attributes.all) {
    if (!key.starts_with(prefix) || value.text() == "__REDACTED__") {
      continue;
    }
    key.remove_prefix(prefix.size());
    Message& message = found[take_index(key)];
    const std::string_view field = key.substr(key.rfind('.') + 1);
    if (const size_t calls = key.find("tool_calls."); calls != std::string_view::npos) {
      key.remove_prefix(calls + std::string_view("tool_calls.").size());
      Mention& call = message.calls[take_index(key)];
      if (field == "arguments") {
        call.value = to_json(value);
      } else if (field == "id" || field == "name") {
        (field == "id" ? call.id : call.tool) = value.text();
      }
    } else if (field == "tool_call_id") {
      message.results = {{value.str()}};
    } else if (field == "role") {
      message.role = value.text();
    } else if (field == "content" || field == "text") {
      message.text += value.text();
    }
  }
  std::vector<Message> messages;
  for (auto& [index, message] : found) {
    for (Mention& result : message.results) {
      write_json_string(result.value, message.text);
    }
    messages.push_back(std::move(message));
  }
  return messages;
}

std::vector<Message> messages_of(const Attributes& attributes, std::string_view key,
                                 std::initializer_list<std::string_view> prefixes) {
  std::vector<Message> messages = messages_with_parts(attributes.find({key}));
  for (const std::string_view prefix : prefixes) {
    if (messages.empty()) {
      messages = numbered_messages(attributes, prefix);
    }
  }
  return messages;
}

void read_model(const Attributes& attributes, Span& span) {
  for (Message& message : messages_of(attributes, "gen_ai.input.messages",
                                      {"gen_ai.prompt.", "llm.input_messages."})) {
    if (message.role == "user" && message.results.empty()) {
      span.user_said.push_back(std::move(message.text));
    } else if (message.role == "assistant") {
      span.shown.clear();  // an earlier span has had those
    }
    std::ranges::move(message.results, std::back_inserter(span.shown));
  }
  for (Message& message : messages_of(attributes, "gen_ai.output.messages",
                                      {"gen_ai.completion.", "llm.output_messages."})) {
    span.reply += message.text;
    for (auto& [index, call] : message.calls) {
      span.asked.push_back(std::move(call));
    }
  }
}

Value in_event(Value span, std::string_view name, std::string_view key) {
  for (const Value event : first_of({span["events"], span["span_events"]}).items()) {
    if (first_of({event["name"], event["event_name"]}).text() == name) {
      return Attributes(event["attributes"]).find({key});
    }
  }
  return {};
}

void read_tool(Value source, const Attributes& attributes, Span& span) {
  // OpenLLMetry wraps a Python call's arguments.
  const Value wrapped = attributes.find({"traceloop.entity.input"}).decoded();
  const bool has_only_keywords = wrapped["kwargs"] && wrapped["args"].size() == 0;
  const Value arguments =
      first_of({attributes.find({"gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args",
                                 "tool_arguments", "ai.toolCall.args", "input.value"}),
                in_event(source, "gen_ai.tool.message", "content"),
                has_only_keywords ? wrapped["kwargs"] : wrapped});
  span.call = {
      attributes.find({"gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id"}).str(),
      first_of({attributes.find({"gen_ai.tool.name", "tool.name", "ai.toolCall.name",
                                 "traceloop.entity.name"}),
                source["name"]})
          .str(),
      json_of(arguments)};
  const Value status = source["status"];
  const std::string code =
      lower(first_of({status["code"], status["status_code"], source["status_code"]}).text());
  span.failed = code == "2" || code.ends_with("error") || attributes.find({"error.type"});
  const Value result =
      first_of({attributes.find({"gen_ai.tool.call.result", "gcp.vertex.agent.tool_response",
                                 "tool_response", "ai.toolCall.result", "output.value",
                                 "traceloop.entity.output"}),
                in_event(source, "gen_ai.choice", "message")});
  const Value message =
      first_of({status["message"], status["description"], source["status_message"]});
  span.result = json_of(
      !span.failed ? result
                   : first_of({in_event(source, "exception", "exception.message"),
                               message.text().empty() ? result : message,
                               attributes.find({"error.type"}), source.values().string("error")}));
}

// Nanoseconds, or an ISO time.
std::string sortable(Value time) {
  return fmt::format("{:0>22}", time.text());
}

}  // namespace

Span read_span(Value source) {
  const Value context = source["context"];
  const Attributes attributes(source["attributes"]);
  Span span{
      .trace = first_of({source["traceId"], source["trace_id"], context["trace_id"]}).str(),
      .id = first_of({source["spanId"], source["span_id"], context["span_id"]}).str(),
      .start = sortable(
          first_of({source["startTimeUnixNano"], source["start_time"], source["startTime"]})),
      .end =
          sortable(first_of({source["endTimeUnixNano"], source["end_time"], source["endTime"]})),
      .conversation = attributes.find({"gen_ai.conversation.id", "session.id"}).str()};
  const std::string kind = lower(
      first_of({attributes.find({"openinference.span.kind", "gen_ai.operation.name",
                                 "llm.request.type", "traceloop.span.kind", "ai.operationId"}),
                source["span_kind"]})
          .text());
  span.is_tool = kind == "tool" || kind == "execute_tool" || kind == "ai.toolcall" ||
                 (kind.empty() && attributes.find({"gen_ai.tool.name"}));
  span.is_model = kind == "llm" || kind == "chat" || kind == "generate_content";
  if (span.is_tool) {
    read_tool(source, attributes, span);
  } else if (span.is_model) {
    read_model(attributes, span);
  }
  return span;
}

}  // namespace hame::otel
