// Parses a verb's command line with CLI11, in Hame's way: wrong usage exits with 2.
#pragma once

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <hame/base/examples.hpp>
#include <hame/command.hpp>

namespace hame {

// Runs the callbacks of `app`, or prints the help if that was asked for.
inline void run_command_line(CLI::App& app, Arguments arguments) {
  const auto chosen_verb = [&] {
    const auto chosen = app.get_subcommands();
    return app.get_name() + (chosen.empty() ? "" : " " + chosen.front()->get_name());
  };
  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& request) {
    app.exit(request);
    fmt::print("{}", examples_of(chosen_verb()));
  } catch (const CLI::ParseError& error) {
    // An unknown word also leaves the subcommand missing; the word is the cause.
    auto unknown = app.remaining();
    std::erase(unknown, "--");
    const std::string cause =
        unknown.empty() ? error.what() : "unknown argument '" + unknown.front() + "'";
    throw UsageError(cause + "; see `" + chosen_verb() + " --help`");
  }
}

// Ends the help with the verbs under this one that are plugins of their own.
inline void list_further_verbs(CLI::App& app, const Services& services) {
  app.footer([&, prefix = app.get_name().substr(app.get_name().find(' ') + 1) + "-"] {
    std::string lines;
    for (const PluginInfo& verb : services.list("command")) {
      if (verb.name.starts_with(prefix)) {
        lines += fmt::format("  {:<28}{}\n", verb.name.substr(prefix.size()), verb.summary);
      }
    }
    return lines.empty() ? "" : "More subcommands:\n" + lines;
  });
}

// For a value whose absence means something else, so that an unset shell variable is noticed.
inline std::string refuse_empty(const std::string& value) {
  return value.empty() ? "it is empty; give a value, or leave it out" : "";
}

// CLI::Range, with a refusal that gives the bounds as people write them.
template <class Number>
CLI::Validator from_to(Number least, Number most) {
  return {[=, range = CLI::Range(least, most)](std::string& value) {
            return range(value).empty()
                       ? ""
                       : fmt::format("'{}' is not a {} from {} to {}", value,
                                     std::integral<Number> ? "whole number" : "number", least,
                                     most);
          },
          ""};
}

// A flag that may be repeated, and takes one word each time.
inline CLI::Option* add_list_flag(CLI::App& app, const char* flag, std::vector<std::string>& list,
                                  const char* form, const char* help) {
  return app.add_option(flag, list, help)->type_name(form)->allow_extra_args(false);
}

inline void add_read_only_flag(CLI::App& app, std::vector<std::string>& globs, const char* help) {
  add_list_flag(app, "--read-only", globs, "GLOB,...", help)->delimiter(',');
}

inline void add_require_trusted_flag(CLI::App& app, bool& is_required) {
  app.add_flag("--require-trusted", is_required, "Refuse it unless a trusted key has signed it");
}

inline void add_json_flag(CLI::App& app, bool& json) {
  app.add_flag("--json", json, "Print one JSON document");
}

}  // namespace hame
