// A provider's API, as far as the proxy speaks it.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include <hame/logs/conversations.hpp>

namespace hame::proxy {

// What a request allows the proxy to do.
struct Terms {
  const char* stay_out = nullptr;  // why only the model may write this turn
  std::vector<std::pair<std::string_view, Value>>
      tools;  // those that it may call, with their schemas
  bool several = true;

  // Keeps only these of the tools.
  void narrow(const std::set<std::string_view>& names) {
    std::erase_if(tools, [&](const auto& tool) { return !names.contains(tool.first); });
  }
};

struct OwnCall {
  std::string id;
  std::string_view tool;
  Value arguments;
};

struct OwnTurn {
  Value request;
  std::vector<OwnCall> calls;
  std::string id;
};

struct Api {
  std::string_view route;
  const char* history;  // the request's member that has the conversation
  const char* turn_prefix;
  const char* call_prefix;
  ChatApi reader;
  Terms (*terms)(Value request);

  // The response's body: JSON, or server-sent events if the request asks for a stream.
  std::string (*write)(const OwnTurn& turn);
};

Api chat_completions();
Api responses();
Api anthropic_messages();

// One server-sent event, under the name of its `type` if it has one.
std::string as_event(Value data);

// The `output` of a Response with these calls.
Value response_items(const OwnTurn& turn);

// OpenAI's two APIs differ only in whether a function's fields stand under `function`.
Terms openai_terms(Value request);

}  // namespace hame::proxy
