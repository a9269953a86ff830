// The command line of `hame capture`.
#include <hame/compiler/flags.hpp>

#include "verbs.hpp"

namespace hame::capture {
namespace {

constexpr const char* summary = "Import, inspect and label recorded episodes";

struct CaptureCommand {
  static int run(const Services& services, Arguments arguments) {
    CLI::App app(summary, "hame capture");
    app.require_subcommand(1);
    std::string id;
    bool json = false;
    const auto add_verb = [&](const char* name, const char* help,
                              const std::function<void()>& callback) -> CLI::App& {
      CLI::App& verb = *app.add_subcommand(name, help)->callback(callback);
      verb.add_option("ID", id, "The capture")->required();
      return verb;
    };

    ImportOptions logs;
    CLI::App& import_verb =
        *app.add_subcommand("import", "Add logs to a capture: all of them, or nothing");
    import_verb.callback([&] { import_logs(services, id, logs, json); });
    import_verb.add_option("FILE", logs.files, "The logs")->required();
    import_verb.add_option("-c,--capture", id, "The capture; it is made if it is new")->required();
    import_verb.add_option("--format", logs.format,
                           "The importer to use, if not the one that recognises the log");
    import_verb.add_flag("--skip-bad", logs.skip_bad,
                         "Leave out the lines that cannot be read, and count them");
    add_json_flag(import_verb, json);

    add_verb("export", "Print a capture's episodes as generic JSONL",
             [&] { export_episodes(services, id); });
    add_json_flag(
        *app.add_subcommand("list", "Show the captures")->callback([&] { list(services, json); }),
        json);

    CompilerOptions passes{.passes = {"normalize", "lineage", "candidates", "consolidate"}};
    add_compiler_flags(add_verb("inspect", "Show value flows, candidates, retries and success",
                                [&] { inspect(services, id, passes); }),
                       passes);

    OutcomeOptions outcome;
    CLI::App& outcome_verb = add_verb("outcome", "Say how an episode ended",
                                      [&] { record_outcome(services, id, outcome, json); });
    outcome_verb.add_option("EPISODE", outcome.episode, "The episode's id")->required();
    CLI::Option* reward =
        outcome_verb.add_option("--reward", outcome.reward, "A number; 1 or more is a success");
    outcome_verb.add_option("--verdict", outcome.verdict, "pass or fail")->excludes(reward);
    add_json_flag(outcome_verb, json);

    add_json_flag(
        add_verb("finish", "Close a capture to new episodes", [&] { finish(services, id, json); }),
        json);
    add_json_flag(add_verb("verify", "Check that no event was changed or lost",
                           [&] { verify(services, id, json); }),
                  json);
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::capture

HAME_COMMAND(hame::capture::CaptureCommand, "capture", hame::capture::summary);
