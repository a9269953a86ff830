#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/parts.hpp>

namespace hame {
namespace {

SourceFile file_of(Harness& harness, const std::string& name) {
  return {harness.root, name, harness.findings};
}

// Folders if `extension` is "", and else the files that have it.
std::vector<fs::path> entries_of(const Harness& harness, const fs::path& folder,
                                 std::string_view extension) {
  std::vector<fs::path> names;
  std::error_code absent;
  if (stays_within(harness.root / folder, harness.root)) {
    for (const auto& entry : fs::directory_iterator(harness.root / folder, absent)) {
      const fs::path name = entry.path().filename();
      const bool is_wanted = extension.empty() ? entry.is_directory(absent)
                                               : lower(name.extension().native()) == extension;
      if (is_wanted && !name.native().starts_with('.') && !is_litter(name) &&
          lower(name.native()) != "readme.md") {
        names.push_back(name);
      }
    }
  }
  std::ranges::sort(names);
  return names;
}

// In any letter case. A folder without its part's file holds what the other parts share.
bool has_file(const Harness& harness, const fs::path& folder, const fs::path& name) {
  return std::ranges::any_of(entries_of(harness, folder, name.extension().native()),
                             [&](const fs::path& found) { return lower(found.native()) == name; });
}

void read_pages(Harness& harness, size_t warning_lines) {
  bool has_page = false;
  for (const fs::path& name : entries_of(harness, "instructions", ".md")) {
    const SourceFile file = file_of(harness, "instructions" / name);
    const std::string stem = lower(name.stem().native());
    if (stem != "guardrails" && !harness.modules.contains(stem)) {
      file.warn(
          1, fmt::format("no session gets this page; name it guardrails.md, or after one of: {}",
                         fmt::join(module_names, ", ")));
      continue;
    }
    std::string& page = stem == "guardrails" ? harness.guardrails : harness.modules[stem].page;
    if (!page.empty()) {
      file.fail(1, "another page has this name in other letter case; keep one");
    }
    page = trim(file.text().value_or(""));
    has_page = has_page || !page.empty();
    if (const size_t lines = lines_of(page).size(); lines > warning_lines) {
      file.warn(
          static_cast<int>(warning_lines) + 1,
          fmt::format("the page has {} lines, over {}, and every prompt holds it whole; move "
                      "the detail into a skill",
                      lines, warning_lines));
    }
  }
  if (!has_page) {
    file_of(harness, "instructions/guardrails.md")
        .fail(1, "the harness has no page; write this one");
  }
}

void read_parts(Harness& harness) {
  for (const fs::path& name : entries_of(harness, "skills", "")) {
    if (has_file(harness, "skills" / name, "skill.md")) {
      harness.skills[name] = read_skill(file_of(harness, "skills" / name / "SKILL.md"), name);
    }
  }
  for (const fs::path& name : entries_of(harness, "agents", ".md")) {
    harness.delegates[name.stem()] = read_delegate(file_of(harness, "agents" / name), name.stem());
  }
  for (const fs::path& name : entries_of(harness, "hooks", "")) {
    if (has_file(harness, "hooks" / name, "hook.json")) {
      harness.hooks[name] = read_hooks(file_of(harness, "hooks" / name / "hook.json"), name);
    }
  }
  if (harness.files.contains("mcp.json")) {
    read_servers(file_of(harness, "mcp.json"), harness);
  }
}

template <class Parts>
void warn_of_unlisted(Harness& harness, const Parts& parts,
                      std::vector<std::string> Module::* list, std::string_view key,
                      std::string_view place) {
  for (const auto& part : parts) {
    const auto lists_it = [&](const auto& module) {
      return contains(module.second.*list, part.first);
    };
    if (std::ranges::none_of(harness.modules, lists_it)) {
      file_of(harness, replaced(place, "{}", part.first))
          .warn(1, fmt::format("no module lists `{}`, so no session gets it; add it to a module's "
                               "`{}` in harness.yaml",
                               part.first, key));
    }
  }
}

}  // namespace

Harness read_harness(const fs::path& root, const std::string& source, size_t page_warning_lines) {
  Harness harness{.root = fs::canonical(root), .identity = {.source = source}};
  for (const char* name : module_names) {
    harness.modules[name] = {};
  }
  // Without a manifest this may be any folder, such as a home, and too large to walk.
  if (!fs::exists(fs::symlink_status(harness.root / "harness.yaml"))) {
    read_manifest(harness);
    return harness;
  }
  harness.files = list_files(harness.root, harness.findings);
  harness.identity.hash = hash_of(harness.files);
  read_pages(harness, page_warning_lines);
  read_parts(harness);
  if (read_manifest(harness)) {
    warn_of_unlisted(harness, harness.skills, &Module::skills, "skills", "skills/{}/SKILL.md");
    warn_of_unlisted(harness, harness.delegates, &Module::delegates, "agents", "agents/{}.md");
    warn_of_unlisted(harness, harness.servers, &Module::servers, "mcp_servers", "mcp.json");
    warn_of_unlisted(harness, harness.hooks, &Module::hooks, "hooks", "hooks/{}/hook.json");
  }
  std::ranges::stable_sort(harness.findings, {}, [](const Finding& finding) {
    return std::tuple(!finding.fails, std::string_view(finding.file), finding.line);
  });
  return harness;
}

}  // namespace hame
