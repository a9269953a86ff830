// Turns a Claude Code plugin, or one of the Agent Plugins standard, into a harness. All of its
// files are copied, so that paths from its root still hold, and then its parts are put in place.
#include <fmt/format.h>
#include <unistd.h>

#include <hame/base/text.hpp>
#include <hame/harness/front_matter.hpp>
#include <hame/harness/parts.hpp>

#include "plugin_folder.hpp"
#include "scaffold.hpp"
#include "verbs.hpp"

namespace hame {
namespace {

std::string plain_name(std::string_view name) {
  constexpr size_t longest = 64;
  return replaced(slug(lower(name)), "_", "-").substr(0, longest);
}

std::string first_line(std::string_view body) {
  const auto lines = split(body, "\n");
  return lines.empty() ? "" : std::string(trim(lines.front(), "# \t"));
}

class Importer {
 public:
  Importer(const fs::path& plugin, fs::path folder)
      : plugin_(plugin), folder_(std::move(folder)) {}

  std::vector<std::string> run() {
    copy_files();
    take_skills();
    take_commands();
    take_delegates();
    take_hooks(convert_hooks(plugin_, notes_));
    if (const Json servers = convert_servers(plugin_, notes_); !servers.empty()) {
      write_file(folder_ / "mcp.json", indented({{"mcpServers", servers}}));
      for (const auto& server : servers.items()) {
        parts_.servers.push_back(server.key());
      }
    }
    for (const std::string& skill : parts_.skills) {
      parts_.page += fmt::format(
          "{}`{}`", parts_.page.empty() ? "Use these skills where they apply: " : ", ", skill);
    }
    parts_.page += parts_.page.empty() ? "" : ".\n";
    write_scaffold(folder_, {name_for_plugin(plugin_.root()), plugin_.field("version", "0.1.0")},
                   plugin_.field("description", "Imported from a plugin."), parts_);
    return notes_;
  }

 private:
  void copy_files() {
    for (const auto& [name, digest] : plugin_.files()) {
      const fs::path from = plugin_.root() / name;
      if (name == ".mcp.json" || name == "mcp.json" || name == "hooks/hooks.json") {
        continue;
      }
      fs::create_directories((folder_ / name).parent_path());
      if (fs::is_symlink(from)) {
        fs::create_symlink(fs::canonical(from).lexically_relative(from.parent_path()),
                           folder_ / name);
      } else {
        fs::copy_file(from, folder_ / name);
      }
    }
  }

  // With the name and the description that a host would have given it.
  void write_markdown(const fs::path& from, const fs::path& to, const std::string& name) {
    const std::string text = plugin_.text(from);
    FrontMatter matter = FrontMatter::of(text).value_or(FrontMatter(text));
    const bool is_described = !trim(matter["description"].text).empty();
    if (matter["name"].text == name && is_described && fs::exists(folder_ / to)) {
      return;
    }
    matter.set("name", name);
    if (!is_described) {
      matter.set("description", first_line(matter.body).empty() ? name : first_line(matter.body));
    }
    fs::remove(folder_ / to);
    write_file(folder_ / to, matter.text());
  }

  bool claim(std::vector<std::string>& names, const std::string& name, const fs::path& from) {
    if (name.empty() || contains(names, name)) {
      notes_.push_back(fmt::format("Left out {}: the name `{}` is taken.", from.string(), name));
      return false;
    }
    names.push_back(name);
    return true;
  }

  void take_skills() {
    const std::vector<fs::path> files = plugin_.markdown("skills");
    for (const fs::path& file : files) {
      const fs::path from = file.parent_path();
      const std::string name =
          from.empty() ? name_for_plugin(plugin_.root()) : from.filename().string();
      const fs::path to = fs::path("skills") / name;
      const auto holds_it = [&](const fs::path& outer) {
        return outer != file && outer.filename() == "SKILL.md" &&
               is_within(from, outer.parent_path());
      };
      if (file.filename() != "SKILL.md" || std::ranges::any_of(files, holds_it) ||
          !claim(parts_.skills, name, file)) {
        continue;
      }
      if (from != to && !from.empty()) {
        fs::create_directories(folder_ / to);
        fs::copy(plugin_.root() / from, folder_ / to,
                 fs::copy_options::recursive | fs::copy_options::skip_existing |
                     fs::copy_options::skip_symlinks);
      }
      write_markdown(file, to / "SKILL.md", name);
    }
  }

  void take_commands() {
    for (const fs::path& file : plugin_.markdown("commands")) {
      const fs::path within =
          is_within(file, "commands") ? file.lexically_relative("commands") : file.filename();
      if (const std::string name = plain_name((within.parent_path() / within.stem()).native());
          claim(parts_.skills, name, file)) {
        write_markdown(file, fs::path("skills") / name / "SKILL.md", name);
        notes_.push_back(
            fmt::format("The command {} is now the skill `{}`.", file.string(), name));
      }
    }
  }

  void take_delegates() {
    const std::vector<fs::path> files = plugin_.markdown("agents");
    for (const fs::path& file : files) {
      if (file.parent_path() == "agents" && !fs::is_symlink(folder_ / "agents")) {
        fs::remove(folder_ / file);
      }
    }
    for (const fs::path& file : files) {
      const auto matter = FrontMatter::of(plugin_.text(file));
      const std::string name =
          plain_name(matter && (*matter)["name"] ? (*matter)["name"].text : file.stem().string());
      if (claim(parts_.delegates, name, file)) {
        write_markdown(file, fs::path("agents") / (name + ".md"), name);
      }
    }
  }

  // One hook for each event, so that modules can choose among them.
  void take_hooks(const Json& events) {
    for (const auto& [event, groups] : events.items()) {
      std::string name;
      for (const char c : event) {
        name += (is_upper(c) && !name.empty() ? "-" : "") + lower({&c, 1});
      }
      write_file(folder_ / "hooks" / name / "hook.json", indented({{"hooks", {{event, groups}}}}));
      parts_.hooks.push_back(name);
    }
  }

  const PluginFolder plugin_;
  const fs::path folder_;
  Module parts_;
  std::vector<std::string> notes_;
};

}  // namespace

std::string name_for_plugin(const fs::path& plugin) {
  const PluginFolder folder(plugin);
  const std::string name = plain_name(folder.field("name", folder.root().filename()));
  return name.empty() ? "imported" : name;
}

std::vector<std::string> import_plugin(const fs::path& plugin, const fs::path& folder) {
  expect_free(folder);
  const fs::path draft = fmt::format("{}.{}.part", folder.string(), getpid());
  try {
    std::vector<std::string> notes = Importer(plugin, draft).run();
    fs::rename(draft, folder);
    return notes;
  } catch (...) {
    fs::remove_all(draft);
    throw;
  }
}

}  // namespace hame
