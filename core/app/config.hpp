// Where Hame keeps its state, and the user's configuration.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hame::core {

// The variable's value, or "" if it is not set.
std::string environment(const char* name);

std::filesystem::path home_folder();

// The config's `plugins`.
struct PluginChoices {
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> folders;
  std::vector<std::string> disabled;  // each KIND-NAME
};

struct Config {
  std::string json;  // an object
  PluginChoices plugins;
};

// The user's config file with each of `extra_files` merged over it.
Config read_config(const std::vector<std::filesystem::path>& extra_files);

}  // namespace hame::core
