// Parses a verb's command line with CLI11, in Hame's way: wrong usage exits with 2.
#pragma once

#include <CLI/CLI.hpp>

#include <hame/command.hpp>

namespace hame {

// Runs the callbacks of `app`, or prints the help if that was asked for.
inline void run_command_line(CLI::App& app, Arguments arguments) {
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::string verb =
        app.get_name() + (chosen.empty() ? "" : " " + chosen.front()->get_name());
    // An unknown word also leaves the subcommand missing; the word is the cause.
    const auto unknown = app.remaining();
    const std::string cause =
        unknown.empty() ? error.what() : "unknown argument '" + unknown.front() + "'";
    throw UsageError(cause + "; see `" + verb + " --help`");
  }
}

inline void add_json_flag(CLI::App& app, bool& json) {
  app.add_flag("--json", json, "Print one JSON document");
}

}  // namespace hame
