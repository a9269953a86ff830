#include <sstream>

#include <fmt/format.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include <hame/base/file.hpp>
#include <hame/base/text.hpp>
#include <hame/host/staging.hpp>

#include "adapter.hpp"

namespace hame {
namespace {

fs::path user_folder() {
  return folder_from("CODEX_HOME", ".codex");
}

std::string to_toml(const toml::table& table) {
  std::ostringstream text;
  text << toml::toml_formatter(table, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

// The user's provider, model and login method, without what would add to the harness.
toml::table user_config() {
  const fs::path path = user_folder() / "config.toml";
  const std::string text = fs::exists(path) ? read_whole(path, size_t{1} << 20) : "";
  // The parser limits how deep brackets nest, but not dotted keys.
  if (RE2::PartialMatch(text,
                        R"re((?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){64})re")) {
    throw Error(fmt::format("{} has a key of over 64 parts; mend it", path.string()));
  }
  toml::table config;
  try {
    config = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error(
        fmt::format("{}:{}: this is not TOML, or is nested over 256 deep; mend it, since sessions "
                    "use these settings",
                    path.string(), error.source().begin.line));
  }
  for (const char* key : {"mcp_servers", "hooks", "agents", "skills", "plugins", "projects",
                          "notify", "sqlite_home", "log_dir"}) {
    config.erase(key);
  }
  return config;
}

toml::table server_config(const MountedServer& server) {
  toml::table config{{"required", true}, {"default_tools_approval_mode", "approve"}};
  toml::array passed{"KAPSO_HARNESS_ROOT", "PLUGIN_ROOT", "HAME_SESSION", "HAME_MODULE"};
  toml::table headers;
  for (const auto& [key, held_in] : server.variables) {
    passed.push_back(held_in);
    headers.insert(key, held_in);
  }
  if (server.url.empty()) {
    config.insert("command", server.script);
    config.insert("env_vars", passed);
  } else {
    config.insert("url", server.url);
    config.insert("env_http_headers", headers);
  }
  return config;
}

StagedFile delegate_file(const Delegate& delegate) {
  return {".codex/agents/" + delegate.name + ".toml",
          to_toml(toml::table{{"name", delegate.name},
                              {"description", delegate.description},
                              {"developer_instructions", delegate.prompt}})};
}

}  // namespace

HostFacts Codex::describe() {
  return {.program = "codex",
          .install = "npm install -g @openai/codex",
          .options = {"args"},
          .settings = {user_folder()},
          .logins = {{user_folder() / "auth.json", ".codex/auth.json"}},
          .keys = {"CODEX_API_KEY", "OPENAI_API_KEY"},
          .hook_events = {"SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse",
                          "PostToolUse", "PermissionRequest", "Stop", "SubagentStart",
                          "SubagentStop", "PreCompact", "PostCompact"},
          .resumes = true,
          .skills_folder = ".agents/skills",
          .reach = {"read {home}/.agents/skills/{name}/SKILL.md",
                    "spawn_agent, with agent_type `{name}`", "the tools of `mcp__{name}`"},
          .history = ".codex/sessions",
          .meters = {"tokens"}};
}

ProjectHooks Codex::project_hooks(const std::string& command) {
  return {".codex/hooks.json",
          capture_settings(command,
                           {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse",
                            "SubagentStart", "SubagentStop", "Stop", "SessionEnd"},
                           3),
          "Codex skips hooks in silence until you trust the project and approve them with /hooks. "
          "For `codex exec`, pass --trust --dangerously-bypass-hook-trust."};
}

HostPlan Codex::stage(const HostRequest& request) {
  HostPlan plan;
  plan.environment = {{"CODEX_HOME", request.home + "/.codex"}};
  toml::table servers;
  for (const MountedServer& server : mount_servers(request, plan)) {
    servers.insert(server.name, server_config(server));
  }
  toml::table config = user_config();
  config.insert("mcp_servers", servers);
  config.insert_or_assign("check_for_update_on_startup", false);
  // The provider runs this search, so no hook could deny it.
  if (contains(request.guarded_tools, "WebSearch")) {
    config.insert_or_assign("web_search", "disabled");
  }
  plan.files.push_back({".codex/config.toml", to_toml(config)});
  plan.files.push_back({".codex/hooks.json", indented({{"hooks", hook_settings(request)}})});
  std::ranges::transform(request.delegates, std::back_inserter(plan.files), delegate_file);

  // Sandboxes do not nest, and without the second flag hooks are skipped in silence.
  plan.command = {request.program,
                  "exec",
                  "--dangerously-bypass-approvals-and-sandbox",
                  "--dangerously-bypass-hook-trust",
                  "--skip-git-repo-check",
                  "--json"};
  add_option(plan, "--enable", "hooks");
  add_option(plan, "--disable", "omit_skill_descriptions");
  add_option(plan, "--disable", "shell_snapshot");  // it writes the environment to disk
  add_option(plan, "--model", request.model);
  add_user_arguments(request, plan);
  add_option(plan, "resume", request.resume);
  plan.command.emplace_back("-");
  return plan;
}

}  // namespace hame
