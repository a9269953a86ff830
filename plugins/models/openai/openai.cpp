// Any server that speaks OpenAI's chat completions.
#include <fmt/format.h>

#include <hame/base/environment.hpp>
#include <hame/base/text.hpp>
#include <hame/model.hpp>

#include "http.hpp"

namespace hame::openai {
namespace {

std::string environment(const std::string& name) {
  return std::string(trim(variable(name)));
}

double positive(Value config, const char* key, double otherwise) {
  if (config[key] && (!config[key].is_number() || config[key].number() <= 0)) {
    throw Error(fmt::format("the config's models.openai.{} must be a number above 0", key));
  }
  return config[key] ? config[key].number() : otherwise;
}

Server server_for(const ModelRequest& request, Value config) {
  std::string base = "https://api.openai.com/v1";
  for (const std::string& choice :
       {config["base_url"].str(), environment("OPENAI_BASE_URL"), request.url}) {
    base = choice.empty() ? base : choice;
  }
  const std::string variable =
      config["key_variable"] ? config["key_variable"].str() : "OPENAI_API_KEY";
  const std::string key = environment(variable);
  if (printable(key) != key) {
    throw Error(fmt::format(
        "{} holds a line break or another control character; set it to the key alone", variable));
  }
  return {fmt::format("{}/chat/completions", trim(base, "/")), key,
          positive(config, "timeout", 120), static_cast<long>(positive(config, "attempts", 4))};
}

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

// A server may quote the key that it refuses.
std::string complaint(const HttpResponse& response, const Server& server, Value body) {
  constexpr size_t longest = 300;
  std::string text = body["error"]["message"] ? body["error"]["message"].str()
                     : body                   ? to_json(body)
                                              : "";
  for (size_t at = 0;
       server.key.size() > 3 && (at = text.find(server.key)) != std::string::npos;) {
    text.replace(at, server.key.size(), "***");
  }
  const bool is_refusal = response.status == 401 || response.status == 403;
  return fmt::format("the model server at {} answered {} {:.{}}{}", server.url, response.status,
                     printable(text), longest, is_refusal ? "; check OPENAI_API_KEY" : "");
}

struct OpenAi {
  static ModelMessage complete(const Services& services, const ModelRequest& request) {
    const ValueTable table;
    const Server server =
        server_for(request, table.parse(services.config_json())["models"]["openai"]);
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
