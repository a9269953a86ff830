#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/error.hpp>
#include <hame/host/references.hpp>
#include <hame/host/staging.hpp>

namespace hame {
namespace {

std::string launch_script(const ToolServer& server) {
  std::string script = "#!/bin/sh\n";
  if (!server.cwd.empty()) {
    script += fmt::format("cd {} || exit\n", shell_quoted(server.cwd));
  }
  // Arguments first: they refer to the session's variables, not to the server's.
  script += "set -- " + shell_quoted(server.command);
  for (const std::string& argument : server.args) {
    script += " " + as_shell_word(argument);
  }
  script += server.env.empty() ? "" : "\nexport";
  for (const auto& [name, value] : server.env) {
    script += fmt::format(" {}={}", name, as_shell_word(value));
  }
  return script + "\nexec \"$@\"\n";
}

Json server_entry(const ToolServer& server) {
  if (!server.url.empty()) {
    return {{"type", "streamable-http"}, {"url", server.url}, {"headers", server.headers}};
  }
  Json entry{{"command", server.command}, {"args", server.args}, {"env", server.env}};
  if (!server.cwd.empty()) {
    entry["cwd"] = server.cwd;
  }
  return entry;
}

}  // namespace

Json MountedServer::references(std::string_view before, std::string_view after) const {
  Json found = Json::object();
  for (const auto& [key, held_in] : variables) {
    found[key] = fmt::format("{}{}{}", before, held_in, after);
  }
  return found;
}

std::vector<MountedServer> mount_servers(const HostRequest& request, HostPlan& plan) {
  std::vector<MountedServer> mounted;
  for (const ToolServer& server : request.servers) {
    MountedServer& entry = mounted.emplace_back(MountedServer{server.name, "", server.url});
    for (const auto& [header, value] : server.headers) {
      const std::string held_in = fmt::format("HAME_HEADER_{}", plan.filled_environment.size());
      plan.filled_environment[held_in] = value;
      entry.variables[header] = held_in;
    }
    if (server.url.empty()) {
      plan.files.push_back({"servers/" + server.name, launch_script(server), true});
      entry.script = request.home + "/" + plan.files.back().path;
      for (const auto& [name, required] : variables_of(server)) {
        entry.variables[name] = name;
      }
    }
  }
  return mounted;
}

Json hook_entry(const std::string& command, int timeout) {
  const Json handler{{"type", "command"}, {"command", command}, {"timeout", timeout}};
  return Json::array({Json{{"hooks", Json::array({handler})}}});
}

Json hook_settings(const HostRequest& request) {
  Json hooks = Json::object();
  for (const auto& [event, seconds] : request.hook_seconds) {
    hooks[event] = hook_entry(request.hook_command, seconds);
  }
  return hooks;
}

std::string capture_settings(const std::string& command, std::initializer_list<const char*> events,
                             int timeout) {
  Json hooks;
  for (const char* event : events) {
    hooks[event] = hook_entry(command, timeout);
  }
  return indented({{"hooks", hooks}});
}

std::string with_front_matter(const Json& fields, const std::string& body) {
  std::string text = "---\n";
  for (const auto& [key, value] : fields.items()) {
    text += value.is_null() ? "" : fmt::format("{}: {}\n", key, compact(value));
  }
  return text + "---\n" + body;
}

void add_option(HostPlan& plan, const std::string& flag, const std::string& value) {
  if (!value.empty()) {
    plan.command.insert(plan.command.end(), {flag, value});
  }
}

void add_user_arguments(const HostRequest& request, HostPlan& plan) {
  if (const auto given = request.options.find("args"); given != request.options.end()) {
    for (const std::string_view word : split(given->second, " ")) {
      plan.command.emplace_back(word);
    }
  }
}

std::string mcp_json(const std::vector<ToolServer>& servers) {
  Json entries = Json::object();
  for (const ToolServer& server : servers) {
    entries[server.name] = server_entry(server);
  }
  return indented({{"mcpServers", entries}});
}

}  // namespace hame
