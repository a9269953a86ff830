// Any server that speaks OpenAI's chat completions.
#include <fmt/format.h>

#include <hame/http/model_server.hpp>
#include <hame/model.hpp>

namespace hame::openai {
namespace {

Value wire_message(const ModelMessage& message, Values make) {
  const auto call = [&](const ModelToolCall& each) {
    return make.object({{"id", make.string(each.id)},
                        {"type", make.string("function")},
                        {"function", make.object({{"name", make.string(each.name)},
                                                  {"arguments", make.string(each.arguments)}})}});
  };
  return make.object(
      {{"role", make.string(message.role)},
       {"content", make.string(message.text)},
       {"tool_calls",
        message.tool_calls.empty() ? Value() : make.array_of(message.tool_calls, call)},
       {"tool_call_id", message.answers.empty() ? Value() : make.string(message.answers)}});
}

std::string wire_request(const ModelRequest& request, bool with_schema, Values make) {
  const auto tool = [&](const ModelTool& each) {
    return make.object({{"type", make.string("function")},
                        {"function", make.object({{"name", make.string(each.name)},
                                                  {"description", make.string(each.description)},
                                                  {"parameters", make.parse(each.schema)}})}});
  };
  const Value schema = make.object({{"name", make.string("answer")},
                                    {"strict", make.boolean(true)},
                                    {"schema", make.try_parse(request.schema)}});
  return to_json(make.object({
      {"model", make.string(request.model)},
      {"messages",
       make.array_of(request.messages,
                     [&](const ModelMessage& each) { return wire_message(each, make); })},
      {"tools", request.tools.empty() ? Value() : make.array_of(request.tools, tool)},
      {"response_format",
       with_schema ? make.object({{"type", make.string("json_schema")}, {"json_schema", schema}})
                   : Value()},
  }));
}

struct OpenAi {
  static ModelMessage complete(const Services& services, const ModelRequest& request) {
    const ValueTable table;
    ModelServer server = find_model_server(
        services, {"openai", "OPENAI", "https://api.openai.com/v1"}, request.url);
    server.url += "/chat/completions";
    if (!server.key.empty()) {
      server.headers["Authorization"] = "Bearer " + server.key;
    }
    const bool has_schema = !request.schema.empty();
    HttpResponse response = post(services, server, wire_request(request, has_schema, table));
    // Some compatible servers refuse a schema. The caller validates the answer either way.
    if (has_schema && (response.status == 400 || response.status == 422)) {
      response = post(services, server, wire_request(request, false, table));
    }
    const Value body = table.try_parse(response.body);
    const Value message = body["choices"].at(0)["message"];
    if (response.status != 200 || !message.is_object()) {
      throw Error(complaint(response, server, body) +
                  (response.status == 200 ? ", which is not a chat completion" : ""));
    }
    if (body["choices"].at(0)["finish_reason"].text() == "length") {
      return cut_off_reply(request);
    }
    ModelMessage reply{"assistant",
                       message["content"].is_string() ? message["content"].str() : ""};
    for (const Value call : message["tool_calls"].items()) {
      reply.tool_calls.push_back({call["id"].str(), call["function"]["name"].str(),
                                  to_text(call["function"]["arguments"])});
    }
    return reply;
  }
};

}  // namespace
}  // namespace hame::openai

HAME_MODEL(hame::openai::OpenAi, "openai", "Any server that speaks OpenAI's chat completions");
