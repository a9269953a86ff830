// The tools and predicates of a user's Python file, all in one worker process.
#pragma once

#include <hame/behavior/interpreter.hpp>
#include <hame/model.hpp>
#include <hame/process/child.hpp>

namespace hame::package {

class PythonTools {
 public:
  // Throws, naming the line, if the file cannot be loaded. With `fd:N` the worker is the caller's,
  // at the other end of that socket.
  PythonTools(const Services& services, const std::string& path, Values values);

  std::set<std::string> tools() const { return names_of("tool"); }
  std::set<std::string> predicates() const { return names_of("predicate"); }

  // One that raises gives a failure. If the worker itself dies, the reply is an abort.
  Reply call(const std::string& tool, Value arguments) { return request("tool", tool, arguments); }
  Reply test(const std::string& predicate, Value arguments) {
    return request("predicate", predicate, arguments);
  }

  ModelTool describe(const std::string& tool);

 private:
  Reply request(std::string_view kind, const std::string& name, Value arguments);
  Reply receive(const std::string& waiting_for);
  std::set<std::string> names_of(std::string_view kind) const;

  Values values_;
  Child worker_;
  Value bound_;
};

}  // namespace hame::package
