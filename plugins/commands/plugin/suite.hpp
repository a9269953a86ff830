// The conformance checks. Each runs in a process of its own, in an empty folder with a new home.
#pragma once

#include <functional>
#include <map>

#include <hame/abi/command.h>
#include <hame/abi/host.h>
#include <hame/abi/model.h>
#include <hame/abi/pass.h>
#include <hame/abi/runner.h>
#include <hame/abi/stage.h>
#include <hame/base/file.hpp>

#include "verbs.hpp"

namespace hame::plugin {

inline const std::map<std::string, const char*> interface_of_kind{
    {"command", HAME_COMMAND_INTERFACE},   {"host", HAME_HOST_INTERFACE},
    {"importer", HAME_IMPORTER_INTERFACE}, {"model", HAME_MODEL_INTERFACE},
    {"pass", HAME_PASS_INTERFACE},         {"runner", HAME_RUNNER_INTERFACE},
    {"stage", HAME_STAGE_INTERFACE}};

struct Skipped : Error {
  using Error::Error;
};

struct Subject {
  const Services& services;
  PluginInfo plugin;
  const CheckRequest& request;

  template <class Table>
  const Table& table(const char* interface_id) const {
    return services.find<Table>(plugin.kind.c_str(), plugin.name, interface_id);
  }

  std::string sample() const {
    if (request.sample.empty()) {
      throw Skipped("pass --sample FILE");
    }
    return read_file(request.sample);
  }
};

// It throws what is wrong, or Skipped.
struct Check {
  const char* name;
  std::function<void(const Subject&)> run;
};

using Checks = std::vector<Check>;

Checks command_checks();
Checks host_checks();
Checks importer_checks();
Checks model_checks();
Checks pass_checks();
Checks runner_checks();
Checks stage_checks();

inline void expect(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw Error(otherwise);
  }
}

// Null if it has none.
inline const void* find_interface(const Services& services, const PluginInfo& plugin,
                                  const char* id) {
  std::string ignored;
  const hame_services& core = *services.table();
  return core.find(core.self, plugin.kind.c_str(), plugin.name.c_str(), id,
                   abi::sink_into(ignored));
}

inline std::vector<std::string> listed(const char* const* names) {
  std::vector<std::string> all;
  for (; names && *names; ++names) {
    all.emplace_back(*names);
  }
  return all;
}

// What files and streams hold when they are not what was expected.
inline std::vector<std::string> junk() {
  return {"",
          "\n\n",
          std::string("\0\xff\xfe\x80 PK\3\4\0", 10),
          "{\"type\": \"res",
          "[]\nnull\n7\n{}\n",
          std::string(100'000, '[')};
}

}  // namespace hame::plugin
