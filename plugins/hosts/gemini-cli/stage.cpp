#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/host/staging.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

fs::path user_folder() {
  return folder_from("GEMINI_CLI_HOME", "") / ".gemini";
}

// The user's login method and model, without what would add to the harness.
Json user_settings() {
  Json settings = read_settings(user_folder() / "settings.json");
  for (const char* key : {"mcpServers", "mcp", "hooks", "hooksConfig", "skills", "agents",
                          "extensions", "context"}) {
    settings.erase(key);
  }
  const auto login_method = "/security/auth/selectedType"_json_pointer;
  if (!settings.contains(login_method) && !variable("GEMINI_API_KEY").empty()) {
    settings[login_method] = "gemini-api-key";
  }
  return settings;
}

Json hooks_for(const HostRequest& request) {
  std::map<std::string_view, int> seconds;
  for (const auto& [host_event, event] : GeminiCli::events()) {
    if (const auto wanted = request.hook_seconds.find(std::string(event));
        wanted != request.hook_seconds.end()) {
      seconds[host_event] += wanted->second;
    }
  }
  Json hooks = Json::object();
  for (const auto& [event, limit] : seconds) {
    hooks[std::string(event)] = hook_entry(request.hook_command, 1000 * limit);
  }
  return hooks;
}

StagedFile delegate_file(const Delegate& delegate) {
  std::vector<std::string> tools = GeminiCli::dialect().host_names(delegate.tools);
  for (const std::string& tool : delegate.tools) {
    if (tool.starts_with("mcp__")) {
      const bool is_server = tool.rfind("__") == tool.find("__");
      tools.push_back(replaced(tool, "__", "_") + (is_server ? "_*" : ""));
    }
  }
  const Json fields{{"name", delegate.name},
                    {"description", delegate.description},
                    {"tools", delegate.tools.empty() ? Json() : Json(tools)}};
  return {".gemini/agents/" + delegate.name + ".md", with_front_matter(fields, delegate.prompt)};
}

}  // namespace

HostFacts GeminiCli::describe() {
  // Context from its own start and prompt hooks costs a resumed session its first prompt, so Hame
  // runs those. Its PreCompress fires at every request, and is no PreCompact.
  return {
      .program = "gemini",
      .install = "npm install -g @google/gemini-cli",
      .options = {"args"},
      .settings = {user_folder()},
      .logins = {{user_folder() / "oauth_creds.json", ".gemini/oauth_creds.json"},
                 {user_folder() / "google_accounts.json", ".gemini/google_accounts.json"},
                 {user_folder() / "gemini-credentials.json", ".gemini/gemini-credentials.json"},
                 {user_folder() / ".env", ".gemini/.env"}},
      .keys = {"GEMINI_API_KEY", "GOOGLE_API_KEY"},
      .hook_events = {"PreToolUse", "PostToolUse", "Stop", "SubagentStart", "SubagentStop"},
      .resumes = true,
      .skills_folder = ".gemini/skills",
      .reach = {"activate_skill, with name `{name}`", "invoke_agent, with agent_name `{name}`",
                "the tools `mcp_{name}_*`"},
      .history = ".gemini/tmp",
      .meters = {"tokens"}};
}

ProjectHooks GeminiCli::project_hooks(const std::string& command) {
  return {".gemini/settings.json",
          capture_settings(command,
                           {"SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent",
                            "SessionEnd"},
                           10'000),
          "Gemini CLI runs a project's hooks only in a folder that you trust; --skip-trust drops "
          "them."};
}

HostPlan GeminiCli::stage(const HostRequest& request) {
  HostPlan plan;
  plan.environment = {{"GEMINI_CLI_HOME", request.home},
                      {"GEMINI_CLI_TRUST_WORKSPACE", "true"},
                      {"GEMINI_SANDBOX", "false"}};
  Json settings = user_settings();
  settings["general"]["enableAutoUpdate"] = false;
  settings["context"]["includeDirectories"] = request.other_folders;
  settings["hooks"] = hooks_for(request);
  for (const MountedServer& server : mount_servers(request, plan)) {
    const Json references = server.references("${", "}");
    settings["mcpServers"][server.name] =
        server.url.empty() ? Json{{"command", server.script}, {"env", references}}
                           : Json{{"httpUrl", server.url}, {"headers", references}};
  }
  plan.files.push_back({".gemini/settings.json", indented(settings)});
  std::ranges::transform(request.delegates, std::back_inserter(plan.files), delegate_file);

  plan.command = {request.program, "--output-format", "stream-json", "--approval-mode", "yolo"};
  add_option(plan, "--model", request.model);
  add_option(plan, "--session-id", request.resume.empty() ? request.id : "");
  add_option(plan, "--resume", request.resume);
  add_user_arguments(request, plan);
  return plan;
}

}  // namespace hame
