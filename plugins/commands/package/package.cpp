// The command line of `hame package`.
#include <hame/base/command_line.hpp>
#include <hame/value/json.hpp>
#include <hame/value/table.hpp>

#include "verbs.hpp"

namespace hame::package {
namespace {

constexpr const char* summary = "Inspect, edit, sign and verify packages";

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
             [&] { return inspect(services, path, json, page); })
        .add_option_function<std::string>(
            "--html", [&](const std::string& file) { page = file; },
            "Draw them as one HTML page, on stdout or in FILE")
        ->expected(0, 1)
        ->type_name("[FILE]")
        ->excludes("--json");
    bool require_trusted = false;
    add_require_trusted_flag(
        add_verb("verify",
                 "Check the digests, the structure, any signature and the verification status",
                 [&] { return verify(services, path, require_trusted, json); }),
        require_trusted);

    std::string word;
    const auto wrote = [&](const fs::path& file, const char* next) {
      const ValueTable make;
      json ? print_json(make.object({{"wrote", make.string(file.native())}}))
           : fmt::print("Wrote {}.{}\n", file.string(), next);
      return HAME_OK;
    };
    add_verb("unpack", "Write its files to a folder, to edit them", [&] {
      return wrote(unpack(path, word), " Edit behavior.json, and `hame package pack` the folder.");
    }).add_option("-o,--out,OUT", word, "A new folder");
    add_verb("pack", "Check an edited folder, and make it a package", [&] {
      return wrote(pack(services, path, word), "");
    }).add_option("-o,--out,OUT", word, "By default the folder's name, with .jdsl");
    add_verb("sign", "Sign it with your key",
             [&] { return wrote(sign(services, path, word), ""); })
        .add_option("--key", word, "A key's name or PEM file; by default your only one")
        ->check(refuse_empty);

    CLI::App& keygen =
        *app.add_subcommand("keygen", "Make an Ed25519 key to sign with")->callback([&] {
          wrote(make_key(services, word.empty() ? "mine" : word),
                " Give that file to those who are to trust you.");
        });
    keygen.add_option("NAME", word, "By default `mine`");
    add_json_flag(keygen, json);

    TrustChange change;
    CLI::App& keys =
        *app.add_subcommand("trust", "Trust a public key, or list those that are")->callback([&] {
          trust(services, change, json);
        });
    keys.add_option("FILE", change.file, "The signer's .pub file")->check(refuse_empty);
    keys.add_option("--name", change.name, "By default the file's");
    keys.add_option("--remove", change.removed, "Trust this one no more")
        ->type_name("NAME")
        ->check(refuse_empty);
    add_json_flag(keys, json);
    list_further_verbs(app, services);
    run_command_line(app, arguments);
    return code;
  }
};

}  // namespace
}  // namespace hame::package

HAME_COMMAND(hame::package::PackageCommand, "package", hame::package::summary);
