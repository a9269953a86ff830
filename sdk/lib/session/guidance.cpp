#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/session/guidance.hpp>

namespace hame {
namespace {

template <class Describe>
std::string section(std::string_view title, const std::vector<std::string>& names,
                    std::string_view reach, const fs::path& home, Describe describe) {
  std::string text = fmt::format("### {}\n\n{}", title, names.empty() ? "None.\n" : "");
  for (const std::string& name : names) {
    const std::string description = describe(name);
    text += fmt::format("- `{}`{}{}\n  Reach it with: {}\n", name, description.empty() ? "" : ": ",
                        fmt::join(split(description, " \t\n"), " "),
                        replaced(replaced(reach, "{name}", name), "{home}", home.native()));
  }
  return text + "\n";
}

std::string paths(const SessionSpec& spec) {
  std::string text = "### Paths\n\n";
  if (fs::exists(spec.directory / "kapso_task.md")) {
    text +=
        "- Task statement: `kapso_task.md`. Read it first; its values win over any page above.\n";
  }
  for (const std::string& resource : prepared_resources(spec)) {
    text += fmt::format("- Prepared resource: `{}`\n", resource);
  }
  return text + fmt::format("- The harness, read-only: `{}`, also in `$KAPSO_HARNESS_ROOT`\n",
                            spec.harness.root.string());
}

}  // namespace

std::vector<std::string> prepared_resources(const SessionSpec& spec) {
  std::vector<std::string> resources;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(spec.directory / "prepared", none)) {
    resources.push_back("prepared" / entry.path().filename());
  }
  std::ranges::sort(resources);
  return resources;
}

std::string guidance(const SessionSpec& spec, const Reach& reach, const fs::path& home) {
  const Harness& harness = spec.harness;
  if (harness.root.empty()) {
    return "";
  }
  const Module& module = harness.modules.at(spec.module);
  std::string text = fmt::format("## Domain guidance (harness {} {})\n\n", harness.identity.name,
                                 harness.identity.version);
  for (const std::string& page : {harness.guardrails, module.page}) {
    text += page.empty() ? "" : page + "\n\n";
  }
  text += section("Skills", module.skills, reach.skill, home,
                  [&](const auto& name) { return harness.skills.at(name).description; });
  text += section("Delegates", module.delegates, reach.delegate, home,
                  [&](const auto& name) { return harness.delegates.at(name).description; });
  text += section("Tool servers", module.servers, reach.server, home,
                  [&](const auto& name) { return harness.server_descriptions.at(name); });
  return text + paths(spec);
}

}  // namespace hame
