// mcp.json
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/parts.hpp>
#include <hame/host/references.hpp>

namespace hame {
namespace {

std::string rooted(const SourceFile& file, const Node& node) {
  check_root_paths(file, node.line, node.text);
  return replaced(node.text, root_reference, file.root().native());
}

// A relative path starts from the harness's folder.
std::string path_inside(const SourceFile& file, const Node& node) {
  const fs::path path = file.root() / replaced(node.text, root_reference, file.root().native());
  file.expect_path(node.line, node.text, path);
  return path.lexically_normal();
}

Variables read_values(const SourceFile& file, const Node& node) {
  Variables values;
  if (!node || !file.expect_map(node, "`" + node.key + "`")) {
    return values;
  }
  for (const Node& entry : node.children) {
    if (!is_variable_name(node.key == "env" ? entry.key : replaced(entry.key, "-", "_"))) {
      file.fail(entry.line, fmt::format("`{}` cannot be a name in `{}`", entry.key, node.key));
    }
    check_no_credential(file, entry.line, entry.key, file.scalar(entry, "`" + entry.key + "`"));
    values[entry.key] = replaced(entry.text, root_reference, file.root().native());
  }
  return values;
}

void read_stdio(const SourceFile& file, const Node& node, ToolServer& server) {
  file.expect_keys(node, {"type", "command", "args", "env", "cwd", "description"});
  server.command = file.required(node, "command");
  if (server.command.starts_with(root_reference) ||
      (server.command.find('/') != std::string::npos && !server.command.starts_with('/'))) {
    server.command = path_inside(file, node["command"]);
  } else if (server.command.find_first_of(" $") != std::string::npos &&
             !server.command.starts_with('/')) {
    file.fail(node["command"].line,
              "`command` must be one program's name; put the rest in `args`");
  }
  std::string flag;
  for (const Node& argument : file.scalars(node["args"], "`args`")) {
    check_no_credential(file, argument.line, flag, argument.text);
    server.args.push_back(rooted(file, argument));
    const bool takes_next = argument.text.starts_with("--") &&
                            is_variable_name(slug(argument.text)) &&
                            argument.text.find('=') == std::string::npos;
    flag = takes_next ? argument.text.substr(2) : "";
  }
  server.env = read_values(file, node["env"]);
  if (!file.scalar(node["cwd"], "`cwd`").empty()) {
    server.cwd = path_inside(file, node["cwd"]);
  }
}

void read_http(const SourceFile& file, const Node& node, ToolServer& server) {
  file.expect_keys(node, {"type", "url", "headers", "description"});
  server.url = file.required(node, "url");
  const int line = node["url"].line;
  if (server.url.find_first_of("${}") != std::string::npos) {
    file.fail(line, "variables are not filled in `url`; send the secret in `headers`");
  } else if (line > 0 && !server.url.starts_with("http://") &&
             !server.url.starts_with("https://")) {
    file.fail(line, "`url` must start with https:// or http://");
  }
  check_no_credential(file, line, "", server.url);
  server.headers = read_values(file, node["headers"]);
}

ToolServer read_server(const SourceFile& file, const Node& node) {
  ToolServer server{node.key};
  if (!is_plain_name(replaced(lower(node.key), "_", "-"))) {
    file.fail(node.line, "a server's name must be letters, digits, `-` and `_`");
  }
  if (!file.expect_map(node, "a server")) {
    return server;
  }
  const std::string type = node["type"] ? node["type"].text : node["url"] ? "http" : "stdio";
  if (type == "stdio") {
    read_stdio(file, node, server);
  } else if (type == "http" || type == "streamable-http") {
    read_http(file, node, server);
  } else {
    file.fail(node["type"].line, "`type` must be stdio, streamable-http or http");
  }
  return server;
}

}  // namespace

void read_servers(const SourceFile& file, Harness& harness) {
  const auto document = file.json();
  if (!document || !file.expect_map(*document, "the file")) {
    return;
  }
  file.expect_keys(*document, {"mcpServers", "$schema"});
  if (const Node& servers = (*document)["mcpServers"]; file.expect_map(servers, "`mcpServers`")) {
    for (const Node& node : servers.children) {
      harness.servers[node.key] = read_server(file, node);
      harness.server_descriptions[node.key] = node["description"].text;
    }
  }
}

}  // namespace hame
