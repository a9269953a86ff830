#include <hame/base/text.hpp>
#include <hame/host/staging.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

constexpr std::string_view bridge =
#include "bridge.js.inc"
    ;

constexpr std::string_view capture =
#include "capture.js.inc"
    ;

const std::string staged_folder = ".config/opencode";

fs::path config_folder() {
  return folder_from("XDG_CONFIG_HOME", ".config") / "opencode";
}

fs::path data_folder() {
  return folder_from("XDG_DATA_HOME", ".local/share") / "opencode";
}

// The user's providers and model, without what would add to the harness. Plugins stay, because
// some logins are plugins.
Json user_config() {
  Json config = Json::object();
  for (const char* name : {"config.json", "opencode.json", "opencode.jsonc"}) {
    config.merge_patch(read_settings(config_folder() / name));
  }
  for (const char* key : {"mcp", "agent", "command", "instructions", "skills"}) {
    config.erase(key);
  }
  // A key may be kept in a file, by a path that starts from the user's home or this folder.
  const std::string text = replaced(compact(config), "{file:./", "{file:~/.config/opencode/");
  return Json::parse(replaced(text, "{file:~", "{file:" + user_home().string()));
}

StagedFile delegate_file(const Delegate& delegate) {
  Json permission;
  if (!delegate.tools.empty()) {
    permission["*"] = "deny";  // first, as the last rule that matches counts
    permission["external_directory"] = "allow";
    for (const std::string& tool : OpenCode::dialect().host_names(delegate.tools)) {
      permission[tool == "write" ? "edit" : tool] = "allow";
    }
    for (const std::string& tool : delegate.tools) {
      if (tool.starts_with("mcp__")) {
        const bool is_server = tool.rfind("__") == tool.find("__");
        permission[replaced(tool.substr(5), "__", "_") + (is_server ? "_*" : "")] = "allow";
      }
    }
  }
  const Json fields{
      {"description", delegate.description}, {"mode", "subagent"}, {"permission", permission}};
  return {staged_folder + "/agents/" + delegate.name + ".md",
          with_front_matter(fields, delegate.prompt)};
}

// At each start OpenCode installs its plugin kit from npm, which the bridge does not use, unless
// the folder looks as if it had it. With no network that takes over a minute.
void add_installed_look(HostPlan& plan) {
  const Json needs{{"dependencies", {{"@opencode-ai/plugin", "*"}}}};
  plan.files.push_back({staged_folder + "/package.json", indented(needs)});
  plan.files.push_back(
      {staged_folder + "/package-lock.json", indented({{"packages", {{"", needs}}}})});
  plan.files.push_back({staged_folder + "/node_modules/.keep", ""});
}

}  // namespace

HostFacts OpenCode::describe() {
  // It has no event that is a true stop, so Hame runs those hooks and resumes the session.
  return {.program = "opencode",
          .install = "npm install -g opencode-ai",
          .options = {"args"},
          .settings = {config_folder(), data_folder()},
          .logins = {{data_folder() / "auth.json", ".local/share/opencode/auth.json"}},
          .keys = {"OPENCODE_API_KEY", "*"},
          .hook_events = {"PreToolUse", "PostToolUse", "SubagentStart", "SubagentStop",
                          "PreCompact", "PostCompact"},
          .resumes = true,
          .skills_folder = staged_folder + "/skills",
          .reach = {"the skill tool, with name `{name}`",
                    "the task tool, with subagent_type `{name}`", "the tools `{name}_*`"},
          .history = ".local/share/opencode/opencode.db",
          .meters = {"tokens", "usd"}};
}

ProjectHooks OpenCode::project_hooks(const std::string& command) {
  return {".opencode/plugins/hame-capture.js", replaced(capture, "COMMAND", compact(command))};
}

HostPlan OpenCode::stage(const HostRequest& request) {
  HostPlan plan;
  Json config = user_config();
  config["autoupdate"] = false;
  config["share"] = "disabled";
  config["snapshot"] = false;  // a copy of the directory, for an undo that nobody will ask for
  Json settings{{"command", request.hook_command}, {"servers", Json::array()}};
  for (const MountedServer& server : mount_servers(request, plan)) {
    config["mcp"][server.name] =
        server.url.empty() ? Json{{"type", "local"}, {"command", Json::array({server.script})}}
                           : Json{{"type", "remote"},
                                  {"url", server.url},
                                  {"oauth", false},
                                  {"headers", server.references("{env:", "}")}};
    settings["servers"].push_back(server.name);
  }
  for (const auto& [event, seconds] : request.hook_seconds) {
    settings["events"].push_back(event);
  }
  plan.files.push_back({staged_folder + "/opencode.json", indented(config)});
  plan.files.push_back(
      {staged_folder + "/plugins/hame.js", replaced(bridge, "SETTINGS", compact(settings))});
  add_installed_look(plan);
  std::ranges::transform(request.delegates, std::back_inserter(plan.files), delegate_file);

  // Without a title, it asks the model for one.
  plan.command = {request.program, "run", "--format", "json", "--auto", "--title", request.id};
  add_option(plan, "--model", request.model);
  add_option(plan, "--session", request.resume);
  add_user_arguments(request, plan);
  return plan;
}

}  // namespace hame
