#include <ctime>

#include <hame/value/edit.hpp>
#include <hame/value/json.hpp>

#include "api.hpp"

namespace hame::proxy {
namespace {

std::string write_completion(const OwnTurn& turn) {
  const Values make = turn.request.values();
  const bool streams = turn.request["stream"].is_true();
  size_t index = 0;
  const Value calls = make.array_of(turn.calls, [&](const OwnCall& call) {
    return make.object(
        {{"index", streams ? make.number(index++) : Value()},
         {"id", make.string(call.id)},
         {"type", make.string("function")},
         {"function", make.object({{"name", make.string(call.tool)},
                                   {"arguments", make.string(to_json(call.arguments))}})}});
  });
  const Value message = make.object(
      {{"role", make.string("assistant")}, {"content", make.null()}, {"tool_calls", calls}});
  const Value no_usage =
      make.parse(R"({"prompt_tokens":0,"completion_tokens":0,"total_tokens":0})");
  const Value finish = make.string("tool_calls");
  const auto with_choice = [&](const char* key, Value content, Value reason) {
    const Value choice =
        make.object({{"index", make.number(0)}, {key, content}, {"finish_reason", reason}});
    return make.object(
        {{"id", make.string(turn.id)},
         {"object", make.string(streams ? "chat.completion.chunk" : "chat.completion")},
         {"created", make.number(std::time(nullptr))},
         {"model", make.string(turn.request["model"].text())},
         {"choices", make.array({&choice, 1})},
         {"usage", streams ? Value() : no_usage}});
  };
  if (!streams) {
    return to_json(with_choice("message", message, finish));
  }
  const Value last = with_choice("delta", make.object({}), finish);
  std::string events = as_event(with_choice("delta", message, make.null())) + as_event(last);
  if (turn.request["stream_options"]["include_usage"].is_true()) {
    events += as_event(with_members(last, {{"choices", make.array({})}, {"usage", no_usage}}));
  }
  return events + "data: [DONE]\n\n";
}

}  // namespace

Api chat_completions() {
  return {"/chat/completions", "messages",   "chatcmpl-",     "call_",
          openai_api(),        openai_terms, write_completion};
}

}  // namespace hame::proxy
