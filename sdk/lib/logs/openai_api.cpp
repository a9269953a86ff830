#include <map>

#include <hame/base/text.hpp>
#include <hame/logs/conversations.hpp>
#include <hame/logs/episode_events.hpp>

namespace hame {
namespace {

using Type = ChatItem::Type;

void read_chat_message(Value message, ChatItems& items) {
  const std::string role = lower(message["role"].text());
  const Value content = message["content"];
  if (role == "tool" || role == "function") {
    items.push_back({Type::result, content, first_of({message["tool_call_id"]}).text(),
                     first_of({message["name"]}).text()});
    return;
  }
  if (role != "user" && role != "assistant") {
    if (role != "system" && role != "developer") {
      items.push_back({Type::unknown});
    }
    return;
  }
  items.push_back({role == "user" ? Type::user : Type::assistant,
                   content.is_string() ? content : message.values().string(text_of(content))});
  // Another API's calls would otherwise be lost in silence.
  if (std::ranges::any_of(content.items(),
                          [](Value block) { return block["type"].text().starts_with("tool_"); })) {
    items.push_back({Type::unknown});
  }
  for (const Value call : message["tool_calls"].items()) {
    const Value function = first_of({call["function"], call["custom"], call});
    items.push_back({Type::call, first_of({function["arguments"], function["input"]}),
                     first_of({call["id"]}).text(), function["name"].text()});
  }
  if (const Value function = message["function_call"]; function.is_object()) {
    items.push_back({Type::call, function["arguments"], "", function["name"].text()});
  }
}

// A chat message, or an item of the Responses API.
void read_openai_message(Value item, ChatItems& items) {
  const std::string_view type = item["type"].text();
  const std::string_view id = first_of({item["call_id"], item["id"]}).text();
  if (item["role"]) {
    read_chat_message(item, items);
  } else if (type.ends_with("_call_output")) {
    items.push_back({Type::result, item["output"], id});
  } else if (type.ends_with("_call")) {
    items.push_back(
        {Type::call,
         first_of({item["arguments"], item["input"], item["action"], item["operation"]}), id,
         item["name"] ? item["name"].text() : type.substr(0, type.rfind('_'))});
    // The provider itself has made a call that has no `call_id`.
    if (const Value error = first_of({item["error"]}); !item["call_id"]) {
      items.push_back({error ? Type::failure : Type::result,
                       first_of({error, item["output"], item["results"], item["status"]}), id});
    }
  } else if (type != "reasoning" && type != "mcp_list_tools" && type != "item_reference") {
    items.push_back({Type::unknown});
  }
}

void read_chunks(Value chunks, ChatItems& items) {
  struct Call {
    std::string_view id;
    std::string_view name;
    std::string arguments;
  };
  std::string text;
  std::vector<Call> calls;
  std::map<double, size_t> places;
  for (const Value chunk : chunks.items()) {
    const Value choice = chunk["choices"].at(0);
    const Value delta = choice["index"].number() == 0 ? choice["delta"] : Value();
    text += text_of(delta["content"]);
    for (const Value part : delta["tool_calls"].items()) {
      const std::string_view id = first_of({part["id"]}).text();
      size_t& place = places.try_emplace(part["index"].number(), calls.size()).first->second;
      // Some servers give every call the same index.
      if (place == calls.size() || (!id.empty() && id != calls[place].id)) {
        place = calls.size();
        calls.push_back({id});
      }
      Call& call = calls[place];
      call.name = call.name.empty() ? first_of({part["function"]["name"]}).text() : call.name;
      call.arguments += text_of(part["function"]["arguments"]);
    }
  }
  items.push_back({Type::assistant, chunks.values().string(text)});
  for (const Call& call : calls) {
    items.push_back({Type::call, chunks.values().string(call.arguments), call.id, call.name});
  }
}

std::string read_openai_response(Value response, ChatItems& items) {
  if (response.is_array()) {
    // A stream of the Responses API ends with the whole response.
    if (const Value whole = response.at(response.size() - 1)["response"]) {
      return read_openai_response(whole, items);
    }
    read_chunks(response, items);
    return response.at(0)["id"].str();
  }
  if (const Value message = response["choices"].at(0)["message"]) {
    read_openai_message(message, items);
  }
  if (const Value output = response["output"]; output.is_string()) {
    items.push_back({Type::assistant, output});
  }
  for (const Value item : response["output"].items()) {
    read_openai_message(item, items);
  }
  return response["choices"] || response["output"] ? first_of({response["id"]}).str() : "";
}

}  // namespace

ChatApi openai_api() {
  return {read_openai_message, read_openai_response};
}

}  // namespace hame
