#include "plugin_folder.hpp"

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/parts.hpp>

namespace hame {
namespace {

constexpr const char* own_manifest = ".claude-plugin/plugin.json";

void throw_first_failure(const fs::path& root, const Findings& findings) {
  if (const auto found = std::ranges::find(findings, true, &Finding::fails);
      found != findings.end()) {
    throw Error(
        fmt::format("{}:{}: {}", (root / found->file).string(), found->line, found->message));
  }
}

fs::path inside(const Json& written) {
  const std::string text = replaced(written.get<std::string>(), "${CLAUDE_PLUGIN_ROOT}", ".");
  return std::string(trim(fs::path(text).lexically_normal().native(), "/"));
}

Json with_harness_variables(const Json& json) {
  std::string text = compact(json);
  for (const std::string name : {"PLUGIN_ROOT", "PLUGIN_DATA"}) {
    for (const std::string& spelling : {fmt::format("${{CLAUDE_{}}}", name), "$CLAUDE_" + name}) {
      text = replaced(text, spelling, fmt::format("${{{}}}", name));
    }
  }
  return Json::parse(text);
}

// With `args`, the command is a program, and no shell reads either.
Json as_shell_command(const Json& handler) {
  Json kept = only(handler, {"type", "command", "timeout"});
  if (handler.contains("args")) {
    std::string command = shell_quoted(handler["command"].get<std::string>());
    for (const Json& argument : handler["args"]) {
      command += " " + shell_quoted(argument.get<std::string>());
    }
    kept["command"] = command;
  }
  return kept;
}

}  // namespace

PluginFolder::PluginFolder(const fs::path& root) : root_(fs::canonical(root)) {
  const auto has = [&](const char* name) { return fs::exists(root_ / name); };
  if (std::ranges::none_of(std::array{own_manifest, "plugin.json", "skills", "agents", "commands",
                                      "hooks/hooks.json", ".mcp.json"},
                           has)) {
    throw Error(
        fmt::format("{} is not a plugin; name the folder that has {} or plugin.json{}",
                    root.string(), own_manifest,
                    has(".claude-plugin/marketplace.json") ? ", one of this marketplace's" : ""));
  }
  Findings findings;
  files_ = list_files(root_, findings);
  throw_first_failure(root_, findings);
  follows_standard_ = has("plugin.json");
  for (const char* name : {"plugin.json", own_manifest}) {
    manifest_.update(has(name) ? json(name) : Json::object());
  }
}

std::string PluginFolder::field(const char* key, const std::string& otherwise) const {
  const Json value = manifest_.value(key, Json());
  return value.is_string() && !trim(value.get<std::string>()).empty() ? value.get<std::string>()
                                                                      : otherwise;
}

std::string PluginFolder::text(const fs::path& name) const {
  Findings findings;
  const SourceFile file(root_, name, findings);
  file.expect_path(1, name.native(), root_ / name);
  const auto read = file.text();
  throw_first_failure(root_, findings);
  return read.value_or("");
}

Json PluginFolder::json(const fs::path& name) const {
  const std::string source = text(name);
  try {
    if (parse_json(source).is_map()) {
      return Json::parse(source, nullptr, true, true);
    }
    throw SyntaxError(1, "it must be a JSON object");
  } catch (const SyntaxError& error) {
    throw Error(fmt::format("{}:{}: {}", (root_ / name).string(), error.line, error.what()));
  }
}

Json PluginFolder::listed(const char* key) const {
  const Json value = manifest_.value(key, Json::array());
  return value.is_array() ? value : Json::array({value});
}

std::vector<fs::path> PluginFolder::markdown(const char* key) const {
  std::vector<fs::path> places{key};
  for (const Json& entry : listed(key)) {
    places.push_back(entry.is_string() ? inside(entry) : key);
  }
  std::vector<fs::path> found;
  for (const auto& [name, digest] : files_) {
    // A skill's folder may be a link, which is listed without what is in it.
    const fs::path path =
        fs::exists(root_ / name / "SKILL.md") ? fs::path(name) / "SKILL.md" : fs::path(name);
    const auto holds = [&](const fs::path& place) { return is_within(path, place); };
    if (path.extension() == ".md" && lower(path.filename().native()) != "readme.md" &&
        std::ranges::any_of(places, holds)) {
      found.push_back(path);
    }
  }
  return found;
}

std::vector<Json> PluginFolder::settings(const char* key,
                                         std::vector<fs::path> usual_files) const {
  std::erase_if(usual_files, [&](const fs::path& name) { return !files_.contains(name); });
  std::vector<Json> found;
  for (const Json& entry : listed(key)) {
    if (entry.is_object()) {
      found.push_back(entry);
    } else if (entry.is_string() && !contains(usual_files, inside(entry).native())) {
      usual_files.push_back(inside(entry));
    }
  }
  for (const fs::path& name : usual_files) {
    found.push_back(json(name));
  }
  for (Json& object : found) {
    object = with_harness_variables(object.value(key, object));
  }
  return found;
}

Json convert_hooks(const PluginFolder& plugin, std::vector<std::string>& notes) {
  Json hooks = Json::object();
  for (const Json& events : plugin.settings("hooks", {"hooks/hooks.json"})) {
    for (const auto& [event, groups] : events.items()) {
      for (const Json& group : groups.is_array() ? groups : Json::array()) {
        Json kept = only(group, {"matcher"});
        for (const Json& handler : group.contains("hooks") ? group["hooks"] : Json::array()) {
          const char* lacks = !find_hook_event(event)        ? "no such event"
                              : !handler.contains("command") ? "only commands"
                              : handler.contains("if")       ? "no `if`; test that in the script"
                              : handler.value("async", Json()) == true
                                  ? "none that run in the background"
                                  : nullptr;
          if (lacks) {
            notes.push_back(fmt::format("Left out a {} hook: a harness has {}.", event, lacks));
          } else {
            kept["hooks"].push_back(as_shell_command(handler));
          }
        }
        if (kept.contains("hooks")) {
          hooks[event].push_back(kept);
        }
      }
    }
  }
  return hooks;
}

Json convert_servers(const PluginFolder& plugin, std::vector<std::string>& notes) {
  Json servers = Json::object();
  for (const Json& defined : plugin.settings("mcpServers", {".mcp.json", "mcp.json"})) {
    for (const auto& [name, server] : defined.items()) {
      Json kept =
          only(server, {"type", "command", "args", "env", "cwd", "url", "headers", "description"});
      if (kept.value("type", Json()) == "sse" ||
          !(kept.contains("command") || kept.contains("url"))) {
        notes.push_back(fmt::format(
            "Left out the server `{}`: a harness has only stdio and streamable HTTP.", name));
        continue;
      }
      for (const auto& field : server.items()) {
        if (!kept.contains(field.key())) {
          notes.push_back(fmt::format("Left out `{}` of the server `{}`.", field.key(), name));
        }
      }
      // There a server starts in the plugin's folder; in a harness, in the session's.
      if (plugin.follows_standard() && kept.contains("command")) {
        kept.emplace("cwd", root_reference);
      }
      servers[replaced(replaced(name, ".", "-"), " ", "-")] = kept;
    }
  }
  return servers;
}

}  // namespace hame
