// Anthropic's Messages API.
#include <hame/http/model_server.hpp>
#include <hame/model.hpp>

namespace hame::anthropic {
namespace {

// A schema is asked for as a tool that must be called, which every model and gateway supports.
constexpr std::string_view answer_tool = "answer";
constexpr int most_tokens = 4096;

std::vector<Value> blocks_of(const ModelMessage& message, Values make) {
  if (message.role == "tool") {
    return {make.object({{"type", make.string("tool_result")},
                         {"tool_use_id", make.string(message.answers)},
                         {"content", make.string(message.text)}})};
  }
  std::vector<Value> blocks;
  // It refuses a turn with nothing in it.
  if (!message.text.empty() || message.tool_calls.empty()) {
    blocks.push_back(
        make.object({{"type", make.string("text")},
                     {"text", make.string(message.text.empty() ? "(nothing)" : message.text)}}));
  }
  for (const ModelToolCall& call : message.tool_calls) {
    const Value input = make.try_parse(call.arguments);
    blocks.push_back(make.object({{"type", make.string("tool_use")},
                                  {"id", make.string(call.id)},
                                  {"name", make.string(call.name)},
                                  {"input", input.is_object() ? input : make.object({})}}));
  }
  return blocks;
}

std::string wire_request(const ModelRequest& request, Values make) {
  std::string system;
  std::vector<std::pair<std::string_view, std::vector<Value>>> turns;
  for (const ModelMessage& message : request.messages) {
    const std::string_view role = message.role == "assistant" ? "assistant" : "user";
    if (message.role == "system") {
      system += message.text;
      continue;
    }
    // The results of one turn's calls go back in one message.
    if (turns.empty() || turns.back().first != role) {
      turns.emplace_back(role, std::vector<Value>());
    }
    std::ranges::copy(blocks_of(message, make), std::back_inserter(turns.back().second));
  }
  std::vector<ModelTool> tools = request.tools;
  if (!request.schema.empty()) {
    tools.push_back({std::string(answer_tool), "Give your answer.", request.schema});
  }
  const auto turn = [&](const auto& each) {
    return make.object({{"role", make.string(each.first)}, {"content", make.array(each.second)}});
  };
  const auto tool = [&](const ModelTool& each) {
    return make.object({{"name", make.string(each.name)},
                        {"description", make.string(each.description)},
                        {"input_schema", make.parse(each.schema)}});
  };
  return to_json(make.object(
      {{"model", make.string(request.model)},
       {"max_tokens", make.number(most_tokens)},
       {"system", system.empty() ? Value() : make.string(system)},
       {"messages", make.array_of(turns, turn)},
       {"tools", tools.empty() ? Value() : make.array_of(tools, tool)},
       {"tool_choice",
        request.schema.empty()
            ? Value()
            : make.object({{"type", make.string("tool")}, {"name", make.string(answer_tool)}})}}));
}

struct Anthropic {
  static ModelMessage complete(const Services& services, const ModelRequest& request) {
    const ValueTable table;
    ModelServer server = find_model_server(
        services, {"anthropic", "ANTHROPIC", "https://api.anthropic.com"}, request.url);
    server.url += server.url.ends_with("/v1") ? "/messages" : "/v1/messages";
    server.headers.insert({{"anthropic-version", "2023-06-01"}, {"x-api-key", server.key}});
    const HttpResponse response = post(services, server, wire_request(request, table));
    const Value body = table.try_parse(response.body);
    if (response.status != 200 || !body["content"].is_array()) {
      throw Error(complaint(response, server, body) +
                  (response.status == 200 ? ", which is not a message" : ""));
    }
    if (const std::string_view why = body["stop_reason"].text();
        why == "max_tokens" || why == "model_context_window_exceeded") {
      return cut_off_reply(request);
    }
    ModelMessage reply{"assistant"};
    for (const Value block : body["content"].items()) {
      if (block["type"].text() != "tool_use") {
        reply.text += block["text"].text();
      } else if (!request.schema.empty() && block["name"].text() == answer_tool) {
        return {"assistant", to_json(block["input"])};
      } else {
        reply.tool_calls.push_back(
            {block["id"].str(), block["name"].str(), to_json(block["input"])});
      }
    }
    return reply;
  }
};

}  // namespace
}  // namespace hame::anthropic

HAME_MODEL(hame::anthropic::Anthropic, "anthropic", "Anthropic's Messages API");
