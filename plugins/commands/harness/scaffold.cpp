#include "scaffold.hpp"

#include <fmt/format.h>

#include <hame/harness/parts.hpp>
#include <hame/value/json.hpp>

#include "verbs.hpp"

namespace hame {
namespace {

constexpr std::string_view manifest =
#include "manifest.yaml.inc"
    ;
constexpr std::string_view guardrails =
#include "guardrails.md.inc"
    ;

std::string yaml_text(const std::string& text) {
  std::string quoted;
  write_json_string(quoted, text);
  return is_plain_name(text) && text != "null" ? text : quoted;
}

std::string yaml_items(std::vector<std::string> names) {
  std::ranges::transform(names, names.begin(), yaml_text);
  return fmt::to_string(fmt::join(names, ", "));
}

}  // namespace

void expect_free(const fs::path& folder) {
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw Error(
        fmt::format("{} is already there; remove it, or choose another name", folder.string()));
  }
}

void write_scaffold(const fs::path& folder, const HarnessIdentity& identity,
                    const std::string& description, const Module& parts) {
  write_file(folder / "harness.yaml",
             fmt::format(fmt::runtime(manifest), fmt::arg("name", yaml_text(identity.name)),
                         fmt::arg("version", yaml_text(identity.version)),
                         fmt::arg("description", yaml_text(description)),
                         fmt::arg("skills", yaml_items(parts.skills)),
                         fmt::arg("agents", yaml_items(parts.delegates)),
                         fmt::arg("servers", yaml_items(parts.servers)),
                         fmt::arg("hooks", yaml_items(parts.hooks))));
  write_file(folder / "instructions/guardrails.md", guardrails);
  if (!parts.page.empty()) {
    write_file(folder / "instructions/implementation.md", parts.page);
  }
}

void write_new_harness(const fs::path& folder) {
  const std::string name = folder.filename();
  if (!is_plain_name(name)) {
    throw UsageError(fmt::format(
        "`{}` cannot be a harness's name; use lower-case letters, digits and `-`", name));
  }
  expect_free(folder);
  write_scaffold(folder, {name, "0.1.0"}, "Say in one line what this harness is for.", {});
}

}  // namespace hame
