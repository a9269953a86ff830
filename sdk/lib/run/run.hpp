// Runs a package against real tools, and perhaps a model.
#pragma once

#include <hame/archive/package.hpp>
#include <hame/behavior/interpreter.hpp>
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

struct Outcome {
  Status status = Status::failure;
  std::string reason;
  std::string node;
  std::vector<Values::Field> blackboard;
  std::vector<Value> calls;
  size_t model_calls = 0;
  std::string episode;
};

const char* name_of(Status status);

// Throws if the run cannot start.
Outcome run_package(const Services& services, const std::string& path, RunOptions options,
                    Values values);

Value to_value(const Outcome& outcome, Values make);

}  // namespace hame::package
