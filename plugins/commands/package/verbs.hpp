// What each verb of `hame package` does, once its command line is parsed. Each gives the exit
// code.
#pragma once

#include <hame/archive/package.hpp>
#include <hame/services.hpp>

namespace hame::package {

struct ModelChoice {
  std::string id;  // "" for no model
  std::string url;
  std::string plugin = "openai";
};

struct RunOptions {
  std::string tools;
  std::vector<std::string> inputs;  // NAME=VALUE
  ModelChoice model;
};

int inspect(const std::string& path, bool json);
int verify(const std::string& path, bool json);
int run(const Services& services, const std::string& path, const RunOptions& options, bool json);

// Throws if the package says that it failed its own verification.
void refuse_if_failed(const Package& package, const std::string& path);

}  // namespace hame::package
