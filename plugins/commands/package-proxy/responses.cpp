#include <ctime>

#include <hame/logs/episode_events.hpp>
#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>

#include "api.hpp"

namespace hame::proxy {
namespace {

constexpr std::string_view no_usage =
    R"({"input_tokens":0,"input_tokens_details":{"cached_tokens":0},"output_tokens":0,)"
    R"("output_tokens_details":{"reasoning_tokens":0},"total_tokens":0})";

Terms responses_terms(Value request) {
  Terms terms = openai_terms(request);
  const auto is_reference = [](Value item) { return item["type"].text() == "item_reference"; };
  if (first_of({request["previous_response_id"], request["conversation"], request["prompt"]}) ||
      request["background"].is_true() ||
      std::ranges::any_of(request["input"].items(), is_reference)) {
    terms.stay_out = "the provider keeps the conversation";
  }
  return terms;
}

std::string write_events(Value response) {
  const Values make = response.values();
  const Value begun = make.string("in_progress");
  std::string events;
  size_t count = 0;
  const auto add = [&](const char* type, std::initializer_list<Values::Field> fields) {
    events += as_event(with_members(
        make.object({{"type", make.string(type)}, {"sequence_number", make.number(count++)}}),
        fields));
  };
  const Value empty = with_members(
      response, {{"status", begun}, {"output", make.array({})}, {"usage", make.null()}});
  add("response.created", {{"response", empty}});
  add("response.in_progress", {{"response", empty}});
  for (size_t i = 0; const Value item : response["output"].items()) {
    const Values::Field index{"output_index", make.number(i++)};
    add("response.output_item.added",
        {index,
         {"item", with_members(item, {{"arguments", make.string("")}, {"status", begun}})}});
    add("response.function_call_arguments.delta",
        {index, {"item_id", item["id"]}, {"delta", item["arguments"]}});
    add("response.function_call_arguments.done", {index,
                                                  {"item_id", item["id"]},
                                                  {"name", item["name"]},
                                                  {"arguments", item["arguments"]}});
    add("response.output_item.done", {index, {"item", item}});
  }
  add("response.completed", {{"response", response}});
  return events;
}

std::string write_response(const OwnTurn& turn) {
  const Value request = turn.request;
  const Values make = request.values();
  const Value response = make.object(
      {{"id", make.string(turn.id)},
       {"object", make.string("response")},
       {"created_at", make.number(std::time(nullptr))},
       {"status", make.string("completed")},
       {"error", make.null()},
       {"incomplete_details", make.null()},
       {"model", make.string(request["model"].text())},
       {"output", response_items(turn)},
       {"parallel_tool_calls", first_of({request["parallel_tool_calls"], make.boolean(true)})},
       {"tool_choice", first_of({request["tool_choice"], make.string("auto")})},
       {"tools", request["tools"]},
       {"usage", make.parse(no_usage)}});
  return request["stream"].is_true() ? write_events(response) : to_json(response);
}

}  // namespace

Value response_items(const OwnTurn& turn) {
  const Values make = turn.request.values();
  return make.array_of(turn.calls, [&](const OwnCall& call) {
    return make.object({{"type", make.string("function_call")},
                        {"id", make.string("fc_" + call.id.substr(call.id.find('_') + 1))},
                        {"call_id", make.string(call.id)},
                        {"name", make.string(call.tool)},
                        {"arguments", make.string(to_json(call.arguments))},
                        {"status", make.string("completed")}});
  });
}

Api responses() {
  return {"/responses", "input", "resp_", "call_", openai_api(), responses_terms, write_response};
}

}  // namespace hame::proxy
