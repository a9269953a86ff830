#include <fmt/format.h>

#include <hame/run/python_tools.hpp>

namespace hame::package {
namespace {

// With -c, Python would look for the worker's imports in the working directory first.
constexpr const char* worker_script = "import sys; sys.path[:] = filter(None, sys.path)\n"
#include "worker.py.inc"
    ;

}  // namespace

PythonTools::PythonTools(const Services& services, const std::string& path, Values values)
    : values_(values),
      worker_(path.starts_with("fd:")
                  ? Child(services, std::stoi(path.substr(3)))
                  : Child(services, {"python3", "-B", "-c", worker_script, path})) {
  const Reply ready = receive(path);
  if (ready.type != Reply::Type::value) {
    throw Error("cannot load the tools: " + ready.reason);
  }
  bound_ = ready.value;
}

ModelTool PythonTools::describe(const std::string& tool) {
  const Value described = request("describe", tool, {}).value;
  return {tool, described["description"].str(),
          described ? to_json(described["schema"]) : R"({"type":"object"})"};
}

Reply PythonTools::request(std::string_view kind, const std::string& name, Value arguments) {
  worker_.write_line(to_json(values_.object({{"kind", values_.string(kind)},
                                             {"name", values_.string(name)},
                                             {"arguments", arguments}})));
  return receive(name);
}

Reply PythonTools::receive(const std::string& waiting_for) {
  const auto line = worker_.read_line();
  if (!line) {
    return Reply::abort(
        fmt::format("the Python process ended while it was running {}", waiting_for));
  }
  const Value reply = values_.parse(*line);
  return reply["error"] ? Reply::failure(reply["error"].str()) : Reply::of(reply["value"]);
}

std::set<std::string> PythonTools::names_of(std::string_view kind) const {
  std::set<std::string> names;
  for (const Value name : bound_[kind].items()) {
    names.insert(name.str());
  }
  return names;
}

}  // namespace hame::package
