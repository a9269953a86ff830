// Finds plugins by file name and loads each on first use.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <hame/abi/plugin.h>

namespace hame::core {

struct LoadedPlugin {
  const hame_plugin* entry;
  std::filesystem::path path;
};

// A plugin's id is KIND-NAME. `files` come first, then `folders` in order; the first one wins.
class Registry {
 public:
  Registry(const std::vector<std::filesystem::path>& files,
           std::vector<std::filesystem::path> folders, std::vector<std::string> disabled);

  bool has(const std::string& id) const;

  // The ids of one kind, or of all for "", sorted. Loads nothing.
  std::vector<std::string> ids(const std::string& kind) const;

  const LoadedPlugin& load(const std::string& id);

  const void* find_interface(const std::string& kind, const std::string& name,
                             const std::string& interface_id);

 private:
  std::optional<std::filesystem::path> locate(const std::string& id) const;

  std::vector<std::filesystem::path> folders_;
  std::vector<std::string> disabled_;  // not looked for in the folders
  std::map<std::string, LoadedPlugin> loaded_;
};

}  // namespace hame::core
