// All that a run can call: Python's tools first, then the MCP servers'. It records each call.
#pragma once

#include <hame/run/mcp_tools.hpp>
#include <hame/run/python_tools.hpp>
#include <hame/run/recording.hpp>

namespace hame::package {

class Toolbox {
 public:
  // Throws, naming them, if the package needs tools or predicates that are not bound.
  Toolbox(const Services& services, const Package& package, const RunOptions& options,
          Recording& recording);

  Reply call(const std::string& tool, Value arguments);
  Reply test(const std::string& predicate, Value arguments) {
    return python_->test(predicate, arguments);
  }
  ModelTool describe(const std::string& tool);

 private:
  std::optional<PythonTools> python_;
  std::optional<McpTools> servers_;
  std::set<std::string> in_python_;
  RunOptions options_;
  Recording& recording_;
};

}  // namespace hame::package
