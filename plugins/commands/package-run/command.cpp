// The command line of `hame package run`.
#include <hame/base/command_line.hpp>

#include "run.hpp"

namespace hame::package {
namespace {

constexpr const char* summary = "Run a package's procedure";

struct RunCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame package run");
    std::string path;
    RunOptions options;
    bool json = false;
    app.add_option("PACKAGE", path, "A .jdsl file, or a folder with the same files")->required();
    app.add_option("-t,--tools", options.tools,
                   "A Python file that defines TOOLS, and perhaps PREDICATES");
    app.add_option("--mcp", options.mcp, "An mcp.json, whose servers have the tools")
        ->type_name("FILE");
    app.add_option("-i,--input", options.inputs, "A run input")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    app.add_option("-m,--model", options.model.id,
                   "The model that answers the procedure's questions");
    app.add_option("--model-url", options.model.url, "The model server's base URL");
    app.add_option("--model-plugin", options.model.plugin, "The plugin that speaks to it")
        ->capture_default_str();
    CLI::Option* capture =
        app.add_option("-c,--capture", options.capture, "Record the run in this capture")
            ->type_name("ID");
    app.add_option("--episode", options.episode, "The recorded episode's name")->needs(capture);
    add_json_flag(app, json);
    int code = HAME_OK;
    app.callback([&] { code = package::run(services, path, options, json); });
    run_command_line(app, arguments.subspan(1));
    return code;
  }
};

}  // namespace
}  // namespace hame::package

HAME_COMMAND(hame::package::RunCommand, "package-run", hame::package::summary);
