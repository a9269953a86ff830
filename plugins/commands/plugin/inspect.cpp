// `hame plugin inspect`
#include <hame/abi/pass.h>
#include <hame/base/table.hpp>
#include <hame/host.hpp>
#include <hame/process/own_verb.hpp>
#include <hame/process/spawn.hpp>

#include "suite.hpp"

namespace hame::plugin {
namespace {

std::vector<Values::Field> facts_of(const Services& services, const PluginInfo& plugin,
                                    Values make) {
  std::vector<std::string> interfaces;
  for (const auto& [kind, id] : interface_of_kind) {
    if (find_interface(services, plugin, id)) {
      interfaces.emplace_back(id);
    }
  }
  std::vector<Values::Field> fields{
      {"kind", make.string(plugin.kind)},       {"name", make.string(plugin.name)},
      {"version", make.string(plugin.version)}, {"summary", make.string(plugin.summary)},
      {"path", make.string(plugin.path)},       {"interfaces", make.strings(interfaces)}};
  if (plugin.kind == "pass") {
    const auto& pass = services.find<hame_pass>("pass", plugin.name, HAME_PASS_INTERFACE);
    fields.insert(fields.end(), {{"needs", make.strings(listed(pass.needs))},
                                 {"makes", make.strings(listed(pass.makes))},
                                 {"options", make.strings(listed(pass.options))}});
  } else if (plugin.kind == "host") {
    const Value facts = make.parse(abi::to_wire(Host(services, plugin.name).describe()));
    for (const auto [key, value] : facts.members()) {
      fields.emplace_back(key.text(), value);
    }
  }
  return fields;
}

}  // namespace

bool is_file(const std::string& plugin) {
  return plugin.ends_with(".so") || plugin.contains('/');
}

PluginInfo find_loaded(const Services& services, const std::string& plugin) {
  const std::string kind = is_file(plugin) ? "" : plugin.substr(0, plugin.find('-'));
  for (const PluginInfo& each :
       services.list(contains(std::views::keys(interface_of_kind), kind) ? kind : "")) {
    if (is_file(plugin) ? each.path == fs::absolute(plugin).lexically_normal()
                        : plugin == each.kind + "-" + each.name || plugin == each.name) {
      return each;
    }
  }
  throw Error(fmt::format(
      "there is no plugin {}; name its file, or one that `hame plugin list` shows as KIND-NAME",
      plugin));
}

void inspect(const Services& services, const std::string& plugin, bool json) {
  // Only the core loads plugins, so a file takes a `hame` that was given it.
  if (const std::string path = fs::absolute(plugin);
      is_file(plugin) && !contains(global_flags(), path)) {
    std::vector<std::string> words{own_program(), "--plugin", path, "plugin", "inspect", path};
    words.resize(words.size() + (json ? 1 : 0), "--json");
    const ProgramResult result = run_program({words}, "", 20);
    if (result.exit_code != 0) {
      throw Error(fmt::format("cannot inspect {0}; `hame plugin check {0}` says why", plugin));
    }
    fmt::print("{}", result.out);
    return;
  }
  const ValueTable make;
  const std::vector<Values::Field> fields =
      facts_of(services, find_loaded(services, plugin), make);
  TableRows rows;
  for (const auto& [key, value] : fields) {
    std::vector<std::string> items;
    for (size_t i = 0; i < value.size(); ++i) {
      if (const std::string text = to_text(value.at(i)); !text.empty()) {
        items.push_back(value.is_object() ? value.key_at(i).str() + ": " + text : text);
      }
    }
    rows.push_back({std::string(key),
                    value.is_container() ? fmt::to_string(fmt::join(items, ", ")) : value.str()});
  }
  json ? print_json(make.object(fields)) : print_table(rows);
}

}  // namespace hame::plugin
