// mcp.json
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/parts.hpp>
#include <hame/host/references.hpp>

namespace hame {
namespace {

std::string rooted(const SourceFile& file, const Element& element) {
  check_root_paths(file, element.line, element.text);
  return replaced(element.text, root_reference, file.root().native());
}

// A relative path starts from the harness's folder.
std::string path_inside(const SourceFile& file, const Element& element) {
  const fs::path path = file.root() / replaced(element.text, root_reference, file.root().native());
  file.expect_path(element.line, element.text, path);
  return path.lexically_normal();
}

Variables read_values(const SourceFile& file, const Element& element) {
  Variables values;
  if (!element || !file.expect_map(element, "`" + element.key + "`")) {
    return values;
  }
  for (const Element& entry : element.children) {
    if (!is_variable_name(element.key == "env" ? entry.key : replaced(entry.key, "-", "_"))) {
      file.fail(entry.line, fmt::format("`{}` cannot be a name in `{}`", entry.key, element.key));
    }
    check_no_credential(file, entry.line, entry.key, file.scalar(entry, "`" + entry.key + "`"));
    values[entry.key] = replaced(entry.text, root_reference, file.root().native());
  }
  return values;
}

void read_stdio(const SourceFile& file, const Element& element, ToolServer& server) {
  file.expect_keys(element, {"type", "command", "args", "env", "cwd", "description"});
  server.command = file.required(element, "command");
  if (server.command.starts_with(root_reference) ||
      (server.command.contains('/') && !server.command.starts_with('/'))) {
    server.command = path_inside(file, element["command"]);
  } else if (server.command.find_first_of(" $") != std::string::npos &&
             !server.command.starts_with('/')) {
    file.fail(element["command"].line,
              "`command` must be one program's name; put the rest in `args`");
  }
  std::string flag;
  for (const Element& argument : file.scalars(element["args"], "`args`")) {
    check_no_credential(file, argument.line, flag, argument.text);
    server.args.push_back(rooted(file, argument));
    const bool takes_next = argument.text.starts_with("--") &&
                            is_variable_name(slug(argument.text)) && !argument.text.contains('=');
    flag = takes_next ? argument.text.substr(2) : "";
  }
  server.env = read_values(file, element["env"]);
  if (!file.scalar(element["cwd"], "`cwd`").empty()) {
    server.cwd = path_inside(file, element["cwd"]);
  }
}

void read_http(const SourceFile& file, const Element& element, ToolServer& server) {
  file.expect_keys(element, {"type", "url", "headers", "description"});
  server.url = file.required(element, "url");
  const int line = element["url"].line;
  if (server.url.find_first_of("${}") != std::string::npos) {
    file.fail(line, "variables are not filled in `url`; send the secret in `headers`");
  } else if (line > 0 && !server.url.starts_with("http://") &&
             !server.url.starts_with("https://")) {
    file.fail(line, "`url` must start with https:// or http://");
  }
  check_no_credential(file, line, "", server.url);
  server.headers = read_values(file, element["headers"]);
}

ToolServer read_server(const SourceFile& file, const Element& element) {
  ToolServer server{element.key};
  if (!is_plain_name(replaced(lower(element.key), "_", "-"))) {
    file.fail(element.line, "a server's name must be letters, digits, `-` and `_`");
  }
  if (!file.expect_map(element, "a server")) {
    return server;
  }
  const std::string type = element["type"]  ? element["type"].text
                           : element["url"] ? "http"
                                            : "stdio";
  if (type == "stdio") {
    read_stdio(file, element, server);
  } else if (type == "http" || type == "streamable-http") {
    read_http(file, element, server);
  } else {
    file.fail(element["type"].line, "`type` must be stdio, streamable-http or http");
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
  if (const Element& servers = (*document)["mcpServers"];
      file.expect_map(servers, "`mcpServers`")) {
    for (const Element& element : servers.children) {
      harness.servers[element.key] = read_server(file, element);
      harness.server_descriptions[element.key] = element["description"].text;
    }
  }
}

}  // namespace hame
