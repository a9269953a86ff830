// The command line of `hame package`.
#include <hame/base/command_line.hpp>

#include "verbs.hpp"

namespace hame::package {
namespace {

constexpr const char* summary = "Inspect and verify packages";

struct PackageCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame package");
    app.require_subcommand(1);
    std::string path;
    bool json = false;
    int code = HAME_OK;
    const auto add_verb = [&](const char* name, const char* help,
                              const std::function<int()>& work) -> CLI::App& {
      CLI::App& verb = *app.add_subcommand(name, help)->callback([&code, work] { code = work(); });
      verb.add_option("PACKAGE", path, "A .jdsl file, or a folder with the same files")
          ->required();
      add_json_flag(verb, json);
      return verb;
    };
    std::optional<std::string> page;
    add_verb("inspect", "Show the procedure and the habits, with their evidence",
             [&] { return inspect(path, json, page); })
        .add_option_function<std::string>(
            "--html", [&](const std::string& file) { page = file; },
            "Draw them as one HTML page, on stdout or in FILE")
        ->expected(0, 1)
        ->type_name("[FILE]")
        ->excludes("--json");
    add_verb("verify", "Check the digests, the structure and the verification status",
             [&] { return verify(path, json); });
    list_further_verbs(app, services);
    run_command_line(app, arguments);
    return code;
  }
};

}  // namespace
}  // namespace hame::package

HAME_COMMAND(hame::package::PackageCommand, "package", hame::package::summary);
