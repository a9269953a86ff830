// A model plugin is a class with `ModelMessage complete(const Services&, const ModelRequest&)` and
// `HAME_MODEL(Class, "name", "summary");`. Callers use `complete` below. Both link hame::value.
#pragma once

#include <hame/abi/model.h>
#include <hame/codec.hpp>
#include <hame/plugin.hpp>
#include <hame/services.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {

struct ModelToolCall {
  std::string id;
  std::string name;
  std::string arguments;  // as the model wrote them, so perhaps not JSON
};

struct ModelMessage {
  std::string role;  // system, user, assistant or tool
  std::string text;
  std::vector<ModelToolCall> tool_calls;
  std::string answers;  // for the role tool, the id of the call
};

struct ModelTool {
  std::string name;
  std::string description;
  std::string schema;  // JSON
};

struct ModelRequest {
  std::string model;
  std::string url;  // "" means the plugin's configured server
  std::vector<ModelMessage> messages;
  std::vector<ModelTool> tools;
  std::string schema;  // the JSON Schema of an object that the reply's text must be, or ""
};

// In place of a reply that the server cut off, which must not pass for an answer. Under a schema
// it is blank, and so is asked for again.
inline ModelMessage cut_off_reply(const ModelRequest& request) {
  if (request.schema.empty()) {
    throw Error("the model's reply was cut off at its server's limit of tokens");
  }
  return {"assistant"};
}

namespace abi {

inline Value encode(Values make, const ModelMessage& message) {
  const auto call = [&](const ModelToolCall& each) {
    return make.object({{"id", make.string(each.id)},
                        {"name", make.string(each.name)},
                        {"arguments", make.string(each.arguments)}});
  };
  return make.object({{"role", make.string(message.role)},
                      {"text", make.string(message.text)},
                      {"tool_calls", make.array_of(message.tool_calls, call)},
                      {"answers", make.string(message.answers)}});
}

inline ModelMessage decode_message(Value json) {
  ModelMessage message{json["role"].str(), json["text"].str(), {}, json["answers"].str()};
  for (const Value call : json["tool_calls"].items()) {
    message.tool_calls.push_back({call["id"].str(), call["name"].str(), call["arguments"].str()});
  }
  return message;
}

inline Value encode(Values make, const ModelRequest& request) {
  const auto message = [&](const ModelMessage& each) { return encode(make, each); };
  const auto tool = [&](const ModelTool& each) {
    return make.object({{"name", make.string(each.name)},
                        {"description", make.string(each.description)},
                        {"schema", make.parse(each.schema)}});
  };
  return make.object({{"model", make.string(request.model)},
                      {"url", make.string(request.url)},
                      {"messages", make.array_of(request.messages, message)},
                      {"tools", make.array_of(request.tools, tool)},
                      {"schema", make.try_parse(request.schema)}});
}

inline ModelRequest decode_request(Value json) {
  ModelRequest request{json["model"].str(),
                       json["url"].str(),
                       {},
                       {},
                       json["schema"] ? to_json(json["schema"]) : ""};
  for (const Value message : json["messages"].items()) {
    request.messages.push_back(decode_message(message));
  }
  for (const Value tool : json["tools"].items()) {
    request.tools.push_back(
        {tool["name"].str(), tool["description"].str(), to_json(tool["schema"])});
  }
  return request;
}

template <class Model>
inline constexpr hame_model model_table{
    [](const hame_services* services, hame_text request, hame_sink reply, hame_sink error) {
      return guarded(error, [&] {
        const ValueTable table;
        const ModelRequest asked = decode_request(table.parse(view(request)));
        write(reply, to_json(encode(table, Model{}.complete(Services(services), asked))));
      });
    }};

}  // namespace abi

inline ModelMessage complete(const Services& services, const std::string& plugin,
                             const ModelRequest& request) {
  const auto& model = services.find<hame_model>("model", plugin, HAME_MODEL_INTERFACE);
  const ValueTable table;
  const std::string asked = to_json(abi::encode(table, request));
  const Value reply = table.try_parse(abi::blaming("model-" + plugin, [&] {
    return abi::reply_of([&](hame_sink message, hame_sink error) {
      return model.complete(services.table(), abi::borrow(asked), message, error);
    });
  }));
  if (!reply.is_object()) {
    throw Error("the reply of the plugin model-" + plugin + " is no JSON message");
  }
  return abi::decode_message(reply);
}

}  // namespace hame

#define HAME_MODEL(Class, name, summary) \
  HAME_PLUGIN("model", name, summary, HAME_MODEL_INTERFACE, &::hame::abi::model_table<Class>)
