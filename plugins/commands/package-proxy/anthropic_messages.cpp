#include <hame/logs/episode_events.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>

#include "api.hpp"

namespace hame::proxy {
namespace {

Terms anthropic_terms(Value request) {
  const Value choice = request["tool_choice"];
  Terms terms{.several = !choice["disable_parallel_tool_use"].is_true() &&
                         choice["type"].text() != "tool"};
  for (const Value tool : request["tools"].items()) {
    if (tool["input_schema"] && !tool["defer_loading"].is_true()) {
      terms.tools.emplace_back(tool["name"].text(), tool["input_schema"]);
    }
  }
  if (const std::string_view type = choice["type"].text();
      !type.empty() && type != "auto" && type != "any") {
    terms.narrow({choice["name"].text()});
  }
  const auto has_thought = [](Value message) {
    return message["content"].at(0)["type"].text().ends_with("thinking");
  };
  const Value thinking = first_of({request["thinking"]});
  if (thinking ? thinking["type"].text() != "disabled"
               : std::ranges::any_of(request["messages"].items(), has_thought)) {
    terms.stay_out = "the provider checks each turn's reasoning";
  }
  return terms;
}

std::string write_message(const OwnTurn& turn) {
  const Values make = turn.request.values();
  const Value blocks = make.array_of(turn.calls, [&](const OwnCall& call) {
    return make.object({{"type", make.string("tool_use")},
                        {"id", make.string(call.id)},
                        {"name", make.string(call.tool)},
                        {"input", call.arguments}});
  });
  const Value ending = make.parse(R"({"stop_reason":"tool_use","stop_sequence":null})");
  const Value message =
      with_members(ending, {{"id", make.string(turn.id)},
                            {"type", make.string("message")},
                            {"role", make.string("assistant")},
                            {"model", make.string(turn.request["model"].text())},
                            {"content", blocks},
                            {"usage", make.parse(R"({"input_tokens":0,"output_tokens":0})")}});
  if (!turn.request["stream"].is_true()) {
    return to_json(message);
  }
  std::string events;
  const auto add = [&](const char* type, std::initializer_list<Values::Field> fields) {
    events += as_event(with_members(make.object({{"type", make.string(type)}}), fields));
  };
  add("message_start", {{"message", with_members(message, {{"content", make.array({})},
                                                           {"stop_reason", make.null()}})}});
  for (size_t i = 0; const Value block : blocks.items()) {
    const Values::Field index{"index", make.number(i++)};
    const Value input = make.string(to_json(block["input"]));
    add("content_block_start",
        {index, {"content_block", with_members(block, {{"input", make.object({})}})}});
    add("content_block_delta", {index,
                                {"delta", make.object({{"type", make.string("input_json_delta")},
                                                       {"partial_json", input}})}});
    add("content_block_stop", {index});
  }
  add("message_delta", {{"delta", ending}, {"usage", message["usage"]}});
  add("message_stop", {});
  return events;
}

}  // namespace

Api anthropic_messages() {
  return {"/messages",     "messages",      "msg_",       "toolu_",
          anthropic_api(), anthropic_terms, write_message};
}

}  // namespace hame::proxy
