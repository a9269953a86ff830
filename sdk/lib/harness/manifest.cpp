// harness.yaml, which is read last, since it refers to all the rest.
#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/harness/parts.hpp>

namespace hame {
namespace {

void read_identity(const SourceFile& file, const Element& manifest, Harness& harness) {
  if (const std::string schema = file.required(manifest, "schema_version");
      !schema.empty() && schema != "1") {
    file.fail(manifest["schema_version"].line, "this hame reads only `schema_version: 1`");
  }
  harness.identity.name = file.required(manifest, "name");
  if (!harness.identity.name.empty() && !is_plain_name(harness.identity.name)) {
    file.fail(manifest["name"].line, "`name` must be lower-case letters, digits and `-`");
  }
  harness.identity.version = file.required(manifest, "version");
  harness.description = file.required(manifest, "description");
}

void read_environment(const SourceFile& file, const Element& environment, Harness& harness) {
  file.expect_keys(environment, {"python", "commands", "gpu"});
  if (const Element& python = environment["python"]; !file.scalar(python, "`python`").empty()) {
    const fs::path path = harness.root / python.text;
    file.expect_path(python.line, "the requirements file " + python.text, path);
    if (stays_within(path, harness.root) && fs::is_regular_file(path)) {
      harness.requirements = path.lexically_normal();
    } else if (fs::is_directory(path)) {
      file.fail(python.line, "`python` must name a requirements file, not a folder");
    }
  }
  for (const Element& command : file.scalars(environment["commands"], "`commands`")) {
    harness.commands.push_back(command.text);
  }
  if (const Element& gpu = environment["gpu"]) {
    harness.needs_gpu = contains(std::array{"true", "yes"}, lower(gpu.text));
    if (!harness.needs_gpu && !contains(std::array{"false", "no"}, lower(gpu.text))) {
      file.fail(gpu.line, "`gpu` must be true or false");
    }
  }
}

// `place` says where a part of this kind is defined, with {} for its name.
template <class Parts>
std::vector<std::string> read_list(const SourceFile& file, const Element& list, const Parts& parts,
                                   std::string_view place) {
  std::vector<std::string> names;
  for (const Element& item : file.scalars(list, "`" + list.key + "`")) {
    if (!parts.contains(item.text)) {
      file.fail(item.line,
                fmt::format("`{}` is listed, but there is no {}; add it, or mend the name",
                            item.text, replaced(place, "{}", item.text)));
    } else if (contains(names, item.text)) {
      file.warn(item.line, fmt::format("`{}` is listed twice; keep one", item.text));
    } else {
      names.push_back(item.text);
    }
  }
  return names;
}

void read_module(const SourceFile& file, const Element& element, Harness& harness) {
  file.expect_keys(element, {"skills", "mcp_servers", "agents", "hooks"});
  Module& module = harness.modules[element.key];
  module.skills = read_list(file, element["skills"], harness.skills, "skills/{}/SKILL.md");
  module.delegates = read_list(file, element["agents"], harness.delegates, "agents/{}.md");
  module.servers =
      read_list(file, element["mcp_servers"], harness.servers, "such server in mcp.json");
  module.hooks = read_list(file, element["hooks"], harness.hooks, "hooks/{}/hook.json");
  for (const Element& skill : element["skills"].children) {
    if (contains(module.skills, skill.text) && !has_token(module.page, skill.text)) {
      file.warn(skill.line, fmt::format("instructions/{}.md never names the skill `{}`; say there "
                                        "when to use it",
                                        element.key, skill.text));
    }
  }
}

}  // namespace

bool read_manifest(Harness& harness) {
  const SourceFile file(harness.root, "harness.yaml", harness.findings);
  const auto manifest = file.yaml();
  if (!manifest || !file.expect_map(*manifest, "the manifest")) {
    return false;
  }
  file.expect_keys(*manifest,
                   {"schema_version", "name", "version", "description", "environment", "modules"});
  read_identity(file, *manifest, harness);
  if (const Element& environment = (*manifest)["environment"];
      environment && file.expect_map(environment, "`environment`")) {
    read_environment(file, environment, harness);
  }
  if (const Element& modules = (*manifest)["modules"];
      modules && file.expect_map(modules, "`modules`")) {
    file.expect_keys(modules, {module_names.begin(), module_names.end()}, "module");
    for (const Element& module : modules.children) {
      if (contains(module_names, module.key) && module && file.expect_map(module, "a module")) {
        read_module(file, module, harness);
      }
    }
  }
  return true;
}

}  // namespace hame
