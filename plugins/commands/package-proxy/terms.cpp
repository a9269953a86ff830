// Where the proxy may answer a request in OpenAI's forms, which other providers speak too.
#include <hame/base/text.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/value/json.hpp>

#include "api.hpp"

namespace hame::proxy {
namespace {

Value function_of(Value entry) {
  return first_of({entry["function"], entry});
}

// These providers want each turn with a call to carry the reasoning that they wrote for it.
bool needs_its_reasoning(Value request) {
  const std::string model = lower(request["model"].text());
  const auto is_named = [&](const char* part) { return model.contains(part); };
  const auto has_reasoning = [](Value message) {
    return first_of({message["reasoning_content"], message["reasoning_details"],
                     message["thinking_blocks"], message["tool_calls"].at(0)["extra_content"]}) ||
           message["tool_calls"].at(0)["id"].text().contains("__thought__");
  };
  const Value thinking = first_of({request["thinking"]});
  return (is_named("gemini") && !is_named("gemini-1") && !is_named("gemini-2")) ||
         is_named("reasoner") || is_named("thinking") ||
         (thinking && thinking["type"].text() != "disabled") ||
         (is_named("claude") && first_of({request["reasoning"], request["reasoning_effort"]})) ||
         std::ranges::any_of(request["messages"].items(), has_reasoning);
}

}  // namespace

Terms openai_terms(Value request) {
  Terms terms{.several = request["parallel_tool_calls"].text() != "false"};
  for (const Value tool : request["tools"].items()) {
    if (tool["type"].text() == "function" && !tool["defer_loading"].is_true()) {
      terms.tools.emplace_back(function_of(tool)["name"].text(), function_of(tool)["parameters"]);
    }
  }
  const Value choice = first_of({request["tool_choice"]});
  std::set<std::string_view> chosen;
  if (choice["type"].text() == "function") {
    chosen.insert(function_of(choice)["name"].text());
    terms.several = false;
  }
  for (const Value tool : first_of({choice["allowed_tools"], choice})["tools"].items()) {
    chosen.insert(function_of(tool)["name"].text());
  }
  if (choice && choice.text() != "auto" && choice.text() != "required") {
    terms.narrow(chosen);
  }
  terms.stay_out = request["n"].number() > 1      ? "it asks for several choices"
                   : needs_its_reasoning(request) ? "the provider checks each turn's reasoning"
                                                  : nullptr;
  return terms;
}

std::string as_event(Value data) {
  return (data["type"] ? "event: " + data["type"].str() + "\n" : "") + "data: " + to_json(data) +
         "\n\n";
}

}  // namespace hame::proxy
