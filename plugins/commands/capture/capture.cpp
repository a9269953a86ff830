// The command line of `hame capture`.
#include <hame/compiler/flags.hpp>

#include "verbs.hpp"

namespace hame::capture {
namespace {

constexpr const char* summary = "Record, import, inspect and label episodes";

void add_start_flags(CLI::App& verb, StartOptions& options) {
  verb.add_option("-c,--capture", options.id, "Its id; by default a new one")->type_name("ID");
  CLI::Option* host =
      verb.add_option("--host", options.labels.host, "The agent CLI, such as claude-code");
  verb.add_option("--adapter", options.labels.adapter, "How it is recorded")
      ->capture_default_str();
  verb.add_option("--note", options.labels.note, "Anything to remember it by");
  CLI::Option* install = verb.add_flag("--install", options.install,
                                       "Add the host's hooks to the project, until `finish`")
                             ->needs(host);
  verb.add_option("--dir", options.project, "The project (.)")
      ->needs(install)
      ->check(CLI::ExistingDirectory);
  verb.footer(
      "Without --install, have the host run `hame-hook HOST` on its events, with JDSL_CAPTURE_ID\n"
      "and JDSL_CAPTURE_TOKEN set. `hame harness serve` makes that faster, and is not needed.");
}

void add_outcome_flags(CLI::App& verb, OutcomeOptions& options) {
  CLI::Option* named = verb.add_option("EPISODE", options.episodes, "The episodes' ids, or globs");
  CLI::Option* all = verb.add_flag("--all", options.all, "Every episode")->excludes(named);
  CLI::Option* unlabelled =
      verb.add_flag("--unlabelled", options.unlabelled, "Every episode with no outcome")
          ->excludes(named, all);
  CLI::Option* reward =
      verb.add_option("--reward", options.reward, "A number; 1 or more is a success");
  CLI::Option* verdict =
      verb.add_option("--verdict", options.verdict, "pass or fail")->excludes(reward);
  verb.add_option("--from", options.file, "A file of EPISODE,LABEL lines")
      ->type_name("FILE")
      ->excludes(named, all, unlabelled, reward, verdict);
}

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

    StartOptions started;
    CLI::App& start_verb =
        *app.add_subcommand("start", "Start a capture for hooks, and print its token");
    add_start_flags(start_verb, started);
    add_json_flag(*start_verb.callback([&] { start(services, started, json); }), json);

    ImportOptions logs;
    CLI::App& import_verb =
        *app.add_subcommand("import", "Add logs to a capture: all of them, or nothing");
    import_verb.callback([&] { import_logs(services, id, logs, json); });
    import_verb.add_option("FILE", logs.files, "The logs, or folders of them")->required();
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
    CLI::App& outcome_verb = add_verb("outcome", "Say how episodes ended",
                                      [&] { record_outcomes(services, id, outcome, json); });
    add_outcome_flags(outcome_verb, outcome);
    add_json_flag(outcome_verb, json);

    add_json_flag(add_verb("finish", "Close a capture, and remove its hooks",
                           [&] { finish(services, id, json); }),
                  json);
    add_json_flag(add_verb("verify", "Check that no event was changed or lost",
                           [&] { verify(services, id, json); }),
                  json);
    std::vector<std::string> ids;
    CLI::App& remove_verb =
        *app.add_subcommand("remove", "Delete captures, with all of their data");
    remove_verb.add_option("ID", ids, "The captures")->required();
    add_json_flag(*remove_verb.callback([&] { remove(services, ids, json); }), json);

    std::optional<double> days;
    CLI::App& gc_verb = *app.add_subcommand("gc", "Delete the files that no capture needs");
    gc_verb.add_option("--older-than", days, "Also the captures with no event for so many days")
        ->type_name("DAYS")
        ->check(from_to(0.0, 36500.0));
    add_json_flag(*gc_verb.callback([&] { collect_garbage(services, days, json); }), json);

    list_further_verbs(app, services);
    run_command_line(app, arguments);
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame::capture

HAME_COMMAND(hame::capture::CaptureCommand, "capture", hame::capture::summary);
