#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/text.hpp>
#include <hame/mcp/protocol.hpp>
#include <hame/mcp/server.hpp>
#include <hame/process/line_stream.hpp>
#include <hame/value/arguments.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame::mcp {
namespace {

using Fields = std::vector<Values::Field>;

Fields call_tool(const ToolHandler& handler, Value schema, Value arguments) {
  const Values make = arguments.values();
  Value result;
  std::string text;
  if (abi::guarded(abi::sink_into(text), [&] {
        check_arguments(schema, arguments);
        result = handler(arguments);
      }) == HAME_OK) {
    text = to_json(result);
  }
  const Value block = make.object({{"type", make.string("text")}, {"text", make.string(text)}});
  return {{"content", make.array({&block, 1})},
          {"structuredContent", result},
          {"isError", make.boolean(!result)}};
}

Value answer(Values make, const Offer& offer, Value message) {
  const Value id = message["id"];
  const std::string_view method = message["method"].text();
  const Value parameters = message["params"];
  const Value revision = parameters["_meta"][revision_key];
  const Value revisions = make.strings(std::array{stateless_revision});
  const Value self = make.object(
      {{"name", make.string(offer.name)}, {"version", make.string(HAME_PLUGIN_VERSION)}});
  const Value capabilities = make.object({{"tools", make.object({})}});
  if (revision && revision.text() != stateless_revision) {
    return refusal(make, id, Fault::revision, "unsupported protocol version",
                   make.object({{"supported", revisions}, {"requested", revision}}));
  }
  Fields result;
  if (method == "initialize") {
    const std::string_view asked = parameters["protocolVersion"].text();
    result = {
        {"protocolVersion",
         make.string(contains(handshake_revisions, asked) ? asked : handshake_revisions.front())},
        {"capabilities", capabilities},
        {"serverInfo", self}};
  } else if (method == "server/discover") {
    result = {{"supportedVersions", revisions}, {"capabilities", capabilities}};
  } else if (method == "tools/list") {
    result = {{"tools", make.parse(offer.tools)}};
  } else if (method == "tools/call") {
    const auto tools = make.parse(offer.tools).items();
    const auto tool =
        std::ranges::find(tools, parameters["name"], [](Value each) { return each["name"]; });
    if (tool == tools.end()) {
      return refusal(make, id, Fault::parameters, "there is no such tool");
    }
    const Value arguments =
        parameters["arguments"].is_object() ? parameters["arguments"] : make.object({});
    result =
        call_tool(offer.handlers.at(parameters["name"].str()), (*tool)["inputSchema"], arguments);
  } else if (method != "ping") {
    return refusal(make, id, Fault::method, "there is no such method");
  }
  if (revision || method == "server/discover") {
    result.insert(result.end(),
                  {{"resultType", make.string("complete")},
                   {"_meta", make.object({{"io.modelcontextprotocol/serverInfo", self}})}});
    if (method != "tools/call") {
      result.insert(result.end(),
                    {{"ttlMs", make.number(0)}, {"cacheScope", make.string("private")}});
    }
  }
  return reply(id, make.object(result));
}

}  // namespace

void serve(const Services& services, const Offer& offer) {
  LineStream lines(STDIN_FILENO);
  ValueTable table;
  const auto send = [](Value message) {
    fmt::print("{}\n", to_json(message));
    std::fflush(stdout);
  };
  while (const auto line = lines.next([&] { return services.cancelled(); })) {
    table.clear();
    const Value messages = table.try_parse(*line);
    if (!messages.is_container() && !trim(*line).empty()) {
      send(refusal(table, {}, Fault::parse, "a message must be one line of JSON"));
    }
    for_each_message(messages, [&](Value message) {
      if (message["id"] && message["method"]) {
        send(answer(table, offer, message));
      }
    });
  }
}

}  // namespace hame::mcp
