// The one registry, config and console of a process, behind the services table.
#pragma once

#include <span>

#include <hame/abi/services.h>

#include "app/config.hpp"
#include "app/console.hpp"
#include "loader/registry.hpp"

namespace hame::core {

// The options that every verb takes.
struct GlobalOptions {
  std::vector<std::filesystem::path> plugins;
  std::vector<std::filesystem::path> plugin_folders;
  std::vector<std::filesystem::path> configs;
};

class Runtime {
 public:
  Runtime(const GlobalOptions& options, Console& console);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  const hame_services* services() const { return &services_; }

  int run_verb(std::span<const char* const> words, hame_sink error);
  void list(const std::string& kind, hame_plugin_visitor visitor);

 private:
  hame_services make_services();

  Console& console_;
  std::filesystem::path home_;
  Config config_;
  Registry registry_;
  hame_services services_;
};

}  // namespace hame::core
