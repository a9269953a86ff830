#include <map>

#include <hame/base/text.hpp>
#include <hame/logs/conversations.hpp>
#include <hame/logs/episode_events.hpp>

namespace hame {
namespace {

using Type = ChatItem::Type;

// Beside the client's tools there are the provider's: server_tool_use, mcp_tool_result and so on.
void read_block(Value block, Type speaker, ChatItems& items) {
  const std::string_view type = block["type"].text();
  if (type == "text") {
    items.push_back({speaker, block["text"]});
  } else if (type.ends_with("tool_use")) {
    items.push_back({Type::call, block["input"], block["id"].text(), block["name"].text()});
  } else if (type.ends_with("tool_result")) {
    items.push_back({block["is_error"].is_true() ? Type::failure : Type::result, block["content"],
                     block["tool_use_id"].text()});
  } else if (!type.ends_with("thinking") && type != "image" && type != "document") {
    items.push_back({Type::unknown});
  }
}

void read_anthropic_message(Value message, ChatItems& items) {
  const std::string role = lower(message["role"].text());
  if (role == "system") {
    return;
  }
  if ((role != "user" && role != "assistant") || first_of({message["tool_calls"]})) {
    items.push_back({Type::unknown});
    return;
  }
  const Type speaker = role == "user" ? Type::user : Type::assistant;
  if (message["content"].is_string()) {
    items.push_back({speaker, message["content"]});
  }
  for (const Value block : message["content"].items()) {
    read_block(block, speaker, items);
  }
}

void read_stream(Value events, ChatItems& items) {
  std::map<double, std::pair<Value, std::string>> blocks;  // each one's start, and what was added
  for (const Value event : events.items()) {
    if (event["content_block"]) {
      blocks[event["index"].number()].first = event["content_block"];
    } else if (event["index"]) {
      blocks[event["index"].number()].second +=
          text_of(first_of({event["delta"]["text"], event["delta"]["partial_json"]}));
    }
  }
  for (const auto& [index, block] : blocks) {
    const size_t before = items.size();
    read_block(block.first, Type::assistant, items);
    if (items.size() > before && !block.second.empty()) {
      items.back().value = events.values().string(block.second);
    }
  }
}

std::string read_anthropic_response(Value response, ChatItems& items) {
  if (response.is_array()) {
    read_stream(response, items);
    return response.at(0)["message"]["id"].str();
  }
  if (!response["content"].is_array()) {
    return "";
  }
  for (const Value block : response["content"].items()) {
    read_block(block, Type::assistant, items);
  }
  return first_of({response["id"]}).str();
}

}  // namespace

ChatApi anthropic_api() {
  return {read_anthropic_message, read_anthropic_response};
}

}  // namespace hame
