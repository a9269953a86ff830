// `hame plugin`
#include <hame/base/command_line.hpp>
#include <hame/base/table.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

namespace hame {
namespace {

constexpr const char* summary = "List the plugins that this hame finds";

void list_plugins(const Services& services, bool json) {
  const std::vector<PluginInfo> plugins = services.list();
  if (json) {
    const ValueTable make;
    print_json(make.array_of(plugins, [&](const PluginInfo& plugin) {
      return make.object({{"kind", make.string(plugin.kind)},
                          {"name", make.string(plugin.name)},
                          {"version", make.string(plugin.version)},
                          {"path", make.string(plugin.path)},
                          {"summary", make.string(plugin.summary)}});
    }));
    return;
  }
  TableRows rows{{"KIND", "NAME", "VERSION", "PATH"}};
  for (const PluginInfo& plugin : plugins) {
    rows.push_back({plugin.kind, plugin.name, plugin.version, plugin.path});
  }
  print_table(rows);
}

struct PluginCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame plugin");
    app.require_subcommand(1);
    bool json = false;
    add_json_flag(
        *app.add_subcommand("list", "Each plugin's kind, name, version and path")->callback([&] {
          list_plugins(services, json);
        }),
        json);
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::PluginCommand, "plugin", hame::summary);
