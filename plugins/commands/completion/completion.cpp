// `hame completion`: what the shells' scripts call. It reads each verb's help, so it knows other
// people's verbs too.
#include <set>

#include <fmt/format.h>

#include <hame/base/text.hpp>
#include <hame/command.hpp>
#include <hame/process/spawn.hpp>
#include <hame/store/store.hpp>

namespace hame {
namespace {

using Words = std::vector<std::string>;

constexpr const char* summary = "Print the words that can end a command line, for a shell";

struct Help {
  Words subcommands;
  Words options{"--config", "--help", "--plugin", "--plugin-dir"};
  std::string first_positional;
};

Words plugin_names(const Services& services, const std::string& kind) {
  Words names;
  std::ranges::transform(services.list(kind), std::back_inserter(names), &PluginInfo::name);
  return names;
}

Help help_of(const Words& verb, const Words& commands) {
  Help help;
  for (const std::string& command : commands) {
    if (const auto words = split(command, "-");
        words.size() > verb.size() && std::equal(verb.begin(), verb.end(), words.begin())) {
      help.subcommands.emplace_back(words[verb.size()]);
    }
  }
  if (verb.empty()) {
    return help;
  }
  Program program{{own_program()}};
  program.command.insert(program.command.end(), verb.begin(), verb.end());
  program.command.emplace_back("--help");
  const std::string text = run_program(program, "", 2).out;
  std::string section;
  for (const std::string_view line : lines_of(text)) {
    const auto words = split(line, " ,{");
    if (!line.starts_with(' ')) {
      section = lower(line);
    } else if (words.empty() || line.starts_with("   ")) {
      continue;
    } else if (section == "subcommands:") {
      help.subcommands.emplace_back(words.front());
    } else if (section == "positionals:" && help.first_positional.empty()) {
      help.first_positional = words.front();
    } else if (words.front().starts_with('-')) {
      for (const std::string_view name : split(split(line, " ").front(), ",{")) {
        if (name.starts_with("--")) {
          help.options.emplace_back(name);
        }
      }
    }
  }
  return help;
}

Words capture_ids(const Services& services) {
  Words ids;
  std::ranges::transform(Store(services).captures(), std::back_inserter(ids), &Capture::id);
  return ids;
}

// None means that the shell should offer files.
Words candidates(const Services& services, Words typed, std::string_view current) {
  const std::map<std::string, std::string> kind_for{{"--host", "host"},
                                                    {"--runner", "runner"},
                                                    {"--model-plugin", "model"},
                                                    {"--dump-after", "pass"}};
  const std::string last = typed.empty() ? "" : typed.back();
  if (contains(typed, "--")) {
    return {};
  }
  if (kind_for.contains(last)) {
    return plugin_names(services, kind_for.at(last));
  }
  if (last == "--capture" || last == "-c") {
    return capture_ids(services);
  }
  const Words global = Help().options;
  while (typed.size() >= 2 && typed.front() != "--help" && contains(global, typed.front())) {
    typed.erase(typed.begin(), typed.begin() + 2);
  }
  // Only the words of verbs are passed on, so nothing that was typed is ever run.
  const Words commands = plugin_names(services, "command");
  Words verb;
  Help help = help_of(verb, commands);
  while (verb.size() < typed.size() && contains(help.subcommands, typed[verb.size()])) {
    verb.push_back(typed[verb.size()]);
    help = help_of(verb, commands);
  }
  if (current.starts_with('-')) {
    return help.options;
  }
  if (verb != typed) {
    return {};
  }
  if (help.first_positional == "KIND") {
    return std::ranges::to<Words>(services.list("") | std::views::transform(&PluginInfo::kind));
  }
  return help.first_positional == "ID" ? capture_ids(services) : help.subcommands;
}

struct CompletionCommand {
  static int run(const Services& services, Arguments arguments) {
    if (arguments.size() < 3 || std::string_view(arguments[1]) != "--") {
      fmt::print("{}\nUsage: hame completion -- [WORD...] START\n\nExamples:\n  {}\n", summary,
                 "hame completion -- capture im");
      return contains(arguments, "--help") ? HAME_OK : HAME_USAGE;
    }
    Words typed(arguments.begin() + 2, arguments.end() - 1);
    std::string_view current = arguments.back();
    // Bash makes the `=` of `--flag=VALUE` a word of its own, and other shells do not.
    std::erase(typed, "=");
    current = current == "=" ? "" : current;
    const std::string_view flag =
        current.substr(0, current.starts_with("--") ? current.find('=') + 1 : 0);
    if (!flag.empty()) {
      typed.emplace_back(flag.substr(0, flag.size() - 1));
      current.remove_prefix(flag.size());
    }
    const Words found = candidates(services, typed, current);
    for (const std::string& word : std::set(found.begin(), found.end())) {
      if (word.starts_with(current)) {
        fmt::print("{}{}\n", flag, word);
      }
    }
    return HAME_OK;
  }
};

}  // namespace
}  // namespace hame

HAME_COMMAND(hame::CompletionCommand, "completion", hame::summary);
