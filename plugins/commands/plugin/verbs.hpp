// The subcommands of `hame plugin`.
#pragma once

#include <hame/services.hpp>

namespace hame::plugin {

void write_new(const std::string& kind, const std::string& name, bool in_c);

// `plugin` is a file, or KIND-NAME.
void inspect(const Services& services, const std::string& plugin, bool json);

// The plugin that this process has under that file or name. Throws if there is none.
PluginInfo find_loaded(const Services& services, const std::string& plugin);

bool is_file(const std::string& plugin);

struct CheckRequest {
  std::vector<std::string> plugins;
  std::string sample;
  std::string module;
  std::vector<std::string> host_options;
  double seconds = 20;
  bool json = false;

  bool live = false;
  std::string model;
  std::vector<std::string> variables;
  std::string home;
  std::string shell_tool;

  int step = -1;  // in the child that runs one check
};

// Both return the exit code.
int check_all(const Services& services, const CheckRequest& request);
int check_one_step(const Services& services, const CheckRequest& request);

}  // namespace hame::plugin
