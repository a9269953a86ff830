// A verb of `hame`. With a `-` in its name it is a verb of two words, such as `hame capture mine`.
#include <cstdio>

#include <hame/command.hpp>

namespace {

struct Kinds {
  // `arguments` start at the verb's first word.
  static int run(const hame::Services& services, hame::Arguments arguments) {
    const std::string last = arguments.back();
    if (last == "--help") {
      std::puts("Give a kind of plugin, and this prints the names of those that are found.");
      return HAME_OK;
    }
    const std::vector<hame::PluginInfo> plugins = services.list(last);
    if (plugins.empty()) {
      throw hame::UsageError("give a kind of plugin, such as `host`");
    }
    for (const hame::PluginInfo& plugin : plugins) {
      std::puts(plugin.name.c_str());
    }
    return HAME_OK;
  }
};

}  // namespace

HAME_COMMAND(Kinds, "example", "Name the plugins of one kind");
