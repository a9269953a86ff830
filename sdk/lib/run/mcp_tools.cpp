#include <fmt/format.h>

#include <hame/base/file.hpp>
#include <hame/base/text.hpp>
#include <hame/document/element.hpp>
#include <hame/harness/needs.hpp>
#include <hame/host/references.hpp>
#include <hame/logs/episode_events.hpp>
#include <hame/run/mcp_tools.hpp>
#include <hame/value/json.hpp>

namespace hame::package {
namespace {

// A client may keep its history in the same file.
constexpr size_t largest_config = size_t{64} << 20;

Variables values_in(const Element& element) {
  Variables values;
  for (const Element& entry : element.children) {
    values[entry.key] = entry.text;
  }
  return values;
}

// The file is the user's own, for any client, so keys that Hame does not know are passed over.
ToolServer server_from(const Element& element, const fs::path& folder,
                       const Variables& variables) {
  ToolServer server{element.key,
                    element["command"].text,
                    {},
                    values_in(element["env"]),
                    element["cwd"].text,
                    element["url"].text,
                    values_in(element["headers"])};
  std::ranges::transform(element["args"].children, std::back_inserter(server.args),
                         &Element::text);
  if (server.command.empty() == server.url.empty() || element["type"].text == "sse" ||
      (element["args"] && !element["args"].is_list())) {
    throw SyntaxError(element.line,
                      "a server needs a `command` with a list of `args`, or the `url` of a "
                      "streamable HTTP server");
  }
  try {
    server = with_variables(server, variables);
  } catch (const Error& error) {
    throw SyntaxError(element.line, error.what());
  }
  server.cwd = server.cwd.empty() ? "" : folder / server.cwd;
  return server;
}

std::vector<ToolServer> read_servers(const fs::path& path) {
  const fs::path folder = fs::absolute(path).parent_path();
  Variables variables = variables_with_dotenv();
  variables["PLUGIN_ROOT"] = folder;
  std::vector<ToolServer> servers;
  try {
    const Element file = parse_json(read_whole(path, largest_config));
    if (!file["mcpServers"].is_map()) {
      throw SyntaxError(1, R"(write {"mcpServers": {"NAME": {"command": "...", "args": [...]}}})");
    }
    for (const Element& element : file["mcpServers"].children) {
      if (element["disabled"].text != "true") {
        servers.push_back(server_from(element, folder, variables));
      }
    }
  } catch (const SyntaxError& error) {
    throw Error(fmt::format("{}:{}: {}", path.string(), error.line, error.what()));
  }
  return servers;
}

}  // namespace

McpTools::McpTools(const Services& services, const std::string& path, Values values) {
  for (const ToolServer& server : read_servers(path)) {
    mcp::Client& client = clients_.emplace_back(services, server, values);
    for (const Value tool : client.tools()) {
      for (const char* form : {"{1}", "mcp__{0}__{1}", "mcp_{0}_{1}", "{0}_{1}"}) {
        bindings_.emplace(fmt::format(fmt::runtime(form), server.name, tool["name"].text()),
                          Binding{&client, server.name, tool});
      }
    }
  }
}

bool McpTools::has(const std::string& tool) const {
  const auto [first, end] = bindings_.equal_range(tool);
  if (std::distance(first, end) > 1) {
    throw Error(printable(
        fmt::format("the servers `{}` and `{}` both have the tool `{}`; keep one in the file",
                    first->second.server, std::next(first)->second.server, tool)));
  }
  return first != end;
}

Reply McpTools::call(const std::string& tool, Value arguments) {
  const Binding& binding = bindings_.find(tool)->second;
  const Value answer = binding.client->call(binding.listing["name"].text(), arguments);
  const Value result = answer["result"];
  if (result["resultType"].text() == "input_required") {
    return Reply::handoff(fmt::format("the tool {} asks for a person's input", tool));
  }
  if (!result || result["isError"].is_true()) {
    return Reply::failure(to_text(result ? plain_result(result) : answer["error"]["message"]));
  }
  return Reply::of(plain_result(result));
}

}  // namespace hame::package
