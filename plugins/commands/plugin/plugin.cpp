// `hame plugin`
#include <hame/base/command_line.hpp>
#include <hame/base/table.hpp>
#include <hame/harness/harness.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "verbs.hpp"

namespace hame::plugin {
namespace {

constexpr const char* summary = "List, write and check plugins";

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

void add_check_flags(CLI::App& app, CheckRequest& request) {
  app.add_option("PLUGIN", request.plugins, "Each a file, or KIND-NAME")->required();
  app.add_option("--sample", request.sample, "A log that it must read, as an importer or a host")
      ->check(CLI::ExistingFile.description(""))
      ->type_name("FILE");
  app.add_option("--module", request.module, "For a stage: the module that it is for")
      ->check(CLI::IsMember(std::vector<std::string>(module_names.begin(), module_names.end()))
                  .description(""))
      ->type_name("NAME");
  add_list_flag(app, "--host-option", request.host_options, "KEY=VALUE",
                "For a host, such as program=PATH");
  app.add_option("--seconds", request.seconds, "After which a check counts as hung (20)")
      ->check(from_to(0.01, 1e6))
      ->type_name("N");
  add_json_flag(app, request.json);
  app.add_option("--step", request.step)->group("");

  app.option_defaults()->group("On a host's real CLI, with a scripted model at {url}");
  CLI::Option* live = app.add_flag("--live", request.live,
                                   "Also run a session on it, with no network and no account");
  add_list_flag(app, "--env", request.variables, "NAME=VALUE", "For the CLI")->needs(live);
  app.add_option("--home", request.home, "Copied to be its HOME")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR")
      ->needs(live);
  app.add_option("--shell-tool", request.shell_tool, "Its shell, if that is not found by its name")
      ->type_name("TOOL:ARGUMENT")
      ->needs(live);
  app.add_option("--model", request.model, "The name to ask for")->type_name("NAME")->needs(live);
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

    std::string kind;
    std::string name;
    bool in_c = false;
    CLI::App& make =
        *app.add_subcommand("new", "Write a small working plugin, with a test")->callback([&] {
          write_new(kind, name, in_c);
        });
    make.add_option("KIND", kind, "command, pass, importer, model, host, stage or runner")
        ->required();
    make.add_option("NAME", name, "Also its new folder")->required();
    make.add_flag("--c", in_c, "A command in plain C");

    CLI::App& show =
        *app.add_subcommand("inspect", "Show its options, and what it needs and makes")
             ->callback([&] { inspect(services, name, json); });
    show.add_option("PLUGIN", name, "A file, or KIND-NAME")->required();
    add_json_flag(show, json);

    CheckRequest request;
    int code = HAME_OK;
    add_check_flags(
        *app.add_subcommand("check", "Test that it keeps its interface's contract")->callback([&] {
          code =
              request.step < 0 ? check_all(services, request) : check_one_step(services, request);
        }),
        request);
    run_command_line(app, arguments);
    return code;
  }
};

}  // namespace
}  // namespace hame::plugin

HAME_COMMAND(hame::plugin::PluginCommand, "plugin", hame::plugin::summary);
