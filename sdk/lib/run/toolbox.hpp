// All that a run can call: Python's tools first, then the MCP servers'. It records each call.
#pragma once

#include <hame/run/allowance.hpp>
#include <hame/run/mcp_tools.hpp>
#include <hame/run/python_tools.hpp>
#include <hame/run/recording.hpp>

namespace hame::package {

// A fault outside the procedure ends the run, but the state so far is still reported.
template <class Work>
Reply aborting_on_error(Work work) {
  try {
    return work();
  } catch (const std::exception& error) {
    return Reply::abort(error.what());
  }
}

class Toolbox {
 public:
  // Throws, naming them, if the package needs tools or predicates that are not bound.
  Toolbox(const Services& services, const Package& package, const RunOptions& options,
          Recording& recording, Allowance& allowance);

  Reply call(const std::string& tool, Value arguments);
  Reply test(const std::string& predicate, Value arguments) {
    return python_->test(predicate, arguments);
  }
  ModelTool describe(const std::string& tool);

  // Each call so far: `tool`, `args`, and perhaps `error` or `skipped`.
  const std::vector<Value>& calls() const { return calls_; }

 private:
  bool is_read(const std::string& tool) const;
  Reply make_call(const std::string& tool, Value arguments);

  std::optional<PythonTools> python_;
  std::optional<McpTools> servers_;
  std::set<std::string> in_python_;
  RunOptions options_;
  std::set<std::string> believed_reads_;
  Recording& recording_;
  Allowance& allowance_;
  std::vector<Value> calls_;
};

}  // namespace hame::package
