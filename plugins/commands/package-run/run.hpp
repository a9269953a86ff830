// `hame package run`, once its command line is parsed.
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
  std::string mcp;
  std::vector<std::string> inputs;  // NAME=VALUE
  ModelChoice model;
  std::string capture;
  std::string episode;
};

// Gives the exit code.
int run(const Services& services, const std::string& path, const RunOptions& options, bool json);

}  // namespace hame::package
