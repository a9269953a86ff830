#include <fmt/format.h>

#include <hame/host/staging.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

// Claude Code refuses to bypass permissions for root, so its tools are allowed by name.
constexpr const char* built_in_tools =
    "Bash,Read,Write,Edit,NotebookEdit,Glob,Grep,WebFetch,WebSearch,Skill,Agent,Monitor";

fs::path user_folder() {
  return folder_from("CLAUDE_CONFIG_DIR", ".claude");
}

fs::path user_state() {
  return folder_from("CLAUDE_CONFIG_DIR", "") / ".claude.json";
}

// What says whom to bill and how to reach the model, and what the user has forbidden.
void carry_user_settings(HostPlan& plan) {
  const Json user = read_settings(user_folder() / "settings.json");
  Json settings = only(user, {"env", "model", "effortLevel", "apiKeyHelper", "awsAuthRefresh",
                              "awsCredentialExport", "forceLoginMethod", "forceLoginOrgUUID"});
  if (user.contains("permissions")) {
    settings["permissions"] = only(user["permissions"], {"deny"});
  }
  plan.files.push_back({".claude/settings.json", indented(settings)});
  plan.files.push_back(
      {".claude/.claude.json",
       indented(only(read_settings(user_state()), {"oauthAccount", "primaryApiKey"}))});
}

StagedFile delegate_file(const Delegate& delegate) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  const Json fields{{"name", delegate.name},
                    {"description", delegate.description},
                    {"tools", unless_empty(fmt::to_string(fmt::join(delegate.tools, ", ")))},
                    {"model", unless_empty(delegate.model)}};
  return {".claude/agents/" + delegate.name + ".md", with_front_matter(fields, delegate.prompt)};
}

}  // namespace

HostFacts ClaudeCode::describe() {
  return {.program = "claude",
          .install = "npm install -g @anthropic-ai/claude-code",
          .options = {"args"},
          .settings = {user_folder(), user_state()},
          .logins = {{user_folder() / ".credentials.json", ".claude/.credentials.json"}},
          .keys = {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"},
          .hook_events = {"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse",
                          "PostToolUse", "PermissionRequest", "Stop", "SubagentStart",
                          "SubagentStop", "PreCompact", "PostCompact"},
          .resumes = true,
          .skills_folder = ".claude/skills",
          .reach = {"the Skill tool, with skill `{name}`",
                    "the Agent tool, with subagent_type `{name}`", "the tools `mcp__{name}__*`"},
          .history = ".claude/projects",
          .meters = {"tokens", "usd"}};
}

ProjectHooks ClaudeCode::project_hooks(const std::string& command) {
  return {".claude/settings.local.json",
          capture_settings(
              command,
              {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse",
               "PostToolUseFailure", "SubagentStart", "SubagentStop", "Stop", "SessionEnd"},
              10)};
}

HostPlan ClaudeCode::stage(const HostRequest& request) {
  HostPlan plan;
  plan.environment = {{"CLAUDE_CONFIG_DIR", request.home + "/.claude"},
                      {"DISABLE_AUTOUPDATER", "1"}};
  carry_user_settings(plan);
  std::ranges::transform(request.delegates, std::back_inserter(plan.files), delegate_file);

  Json servers = Json::object();
  std::string allowed = built_in_tools;
  for (const MountedServer& server : mount_servers(request, plan)) {
    servers[server.name] = server.url.empty() ? Json{{"command", server.script},
                                                     {"env", server.references("${", ":-}")}}
                                              : Json{{"type", "http"},
                                                     {"url", server.url},
                                                     {"headers", server.references("${", "}")}};
    allowed += ",mcp__" + server.name;
  }
  plan.files.push_back({"mcp.json", indented({{"mcpServers", servers}})});
  // Given by a flag, these win over the project's settings.
  plan.files.push_back({"settings.json", indented({{"hooks", hook_settings(request)},
                                                   {"disableAllHooks", false},
                                                   {"sandbox", {{"enabled", false}}}})});

  plan.command = {request.program, "--print", "--verbose", "--strict-mcp-config"};
  add_option(plan, "--output-format", "stream-json");
  add_option(plan, "--permission-mode", "dontAsk");
  add_option(plan, "--allowedTools", allowed);
  add_option(plan, "--settings", request.home + "/settings.json");
  add_option(plan, "--mcp-config", request.home + "/mcp.json");
  for (const std::string& folder : request.other_folders) {
    add_option(plan, "--add-dir", folder);
  }
  add_option(plan, "--model", request.model);
  add_option(plan, "--session-id", request.resume.empty() ? request.id : "");
  add_option(plan, "--resume", request.resume);
  add_user_arguments(request, plan);
  return plan;
}

}  // namespace hame
