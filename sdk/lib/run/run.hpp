// Runs a package against real tools, and perhaps a model.
#pragma once

#include <functional>

#include <hame/archive/package.hpp>
#include <hame/behavior/interpreter.hpp>
#include <hame/run/inputs.hpp>
#include <hame/services.hpp>

namespace hame::package {

struct ModelChoice {
  std::string id;  // "" for no model
  std::string url;
  std::string plugin = "openai";
};

// What is not set comes from the config, or else is the default.
struct RunBudget {
  std::optional<double> calls;
  std::optional<double> writes;
  std::optional<double> model_calls;
  std::optional<double> seconds;
};

struct RunOptions {
  std::string tools;
  std::string mcp;
  GivenInputs inputs;
  ModelChoice model;
  std::string capture;
  std::string episode;

  RunBudget budget;
  bool dry_run = false;
  std::vector<std::string> read_only;  // globs, on the user's word
  bool require_trusted = false;

  std::map<std::string, std::function<Reply(Value arguments)>> own_tools;  // they come first
  // Asked before each call, if it is set. It gives the arguments to use, or else why not.
  std::function<Reply(const std::string& tool, Value arguments)> gate;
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
