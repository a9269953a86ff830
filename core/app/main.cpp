// The `hame` program: takes the options that every verb has, and hands the rest to a plugin.
#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "app/runtime.hpp"
#include "loader/boundary.hpp"

namespace hame::core {
namespace {

using Words = std::vector<const char*>;

std::vector<std::filesystem::path>* list_for(GlobalOptions& options, std::string_view flag) {
  if (flag == "--plugin") {
    return &options.plugins;
  }
  if (flag == "--plugin-dir") {
    return &options.plugin_folders;
  }
  return flag == "--config" ? &options.configs : nullptr;
}

// Moves the global options, wherever they stand before a `--`, out of `words`.
GlobalOptions take_global_options(Words& words) {
  GlobalOptions options;
  for (auto word = words.begin(); word != words.end() && std::string_view(*word) != "--";) {
    const std::string_view text = *word;
    const std::string_view flag = text.substr(0, text.find('='));
    auto* list = list_for(options, flag);
    if (!list) {
      ++word;
    } else if (flag != text) {
      list->emplace_back(text.substr(flag.size() + 1));
      word = words.erase(word);
    } else if (word + 1 != words.end()) {
      list->emplace_back(word[1]);
      word = words.erase(word, word + 2);
    } else {
      throw Failure(fmt::format("{} needs a path", flag), HAME_USAGE);
    }
  }
  return options;
}

void print_help(Runtime& runtime) {
  fmt::print(
      "Hame runs agents under a harness, records what they do, and compiles what they repeat.\n\n"
      "Usage: hame VERB [ARGUMENTS]\n\nVerbs (each has --help):\n");
  runtime.list("command", {nullptr, [](void*, const hame_plugin* plugin, const char*) {
                             std::string words = plugin->name;
                             std::ranges::replace(words, '-', ' ');
                             fmt::print("  {:<18}{}\n", words, plugin->summary);
                           }});
  fmt::print(
      "\nOptions of every verb:\n"
      "  --config FILE     merge FILE over the user's config\n"
      "  --plugin FILE     use this plugin before any other\n"
      "  --plugin-dir DIR  look for plugins in DIR first\n");
}

int run(Words words, Console& console, hame_sink error) {
  const GlobalOptions options = take_global_options(words);
  const std::string_view first = words.empty() ? "" : words.front();
  if (first == "--version") {
    fmt::print("hame {}\n", HAME_VERSION);
    return HAME_OK;
  }
  Runtime runtime(options, console);
  if (words.empty() || first == "--help" || first == "-h" || first == "help") {
    print_help(runtime);
    return words.empty() ? HAME_USAGE : HAME_OK;
  }
  return runtime.run_verb(words, error);
}

}  // namespace
}  // namespace hame::core

int main(int argc, char** argv) {
  using namespace hame::core;
  const Words words(argv + 1, argv + argc);
  Console console;
  std::string error;
  int code = guarded(sink_into(error), [&] { return run(words, console, sink_into(error)); });
  if (error.empty() && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
    error = fmt::format("cannot write the output: {}", std::strerror(errno));
    code = HAME_FAILED;
  }
  if (!error.empty()) {
    const auto is_json = [](std::string_view word) { return word == "--json"; };
    console.report_error(error, std::ranges::any_of(words, is_json));
  }
  return code;
}
