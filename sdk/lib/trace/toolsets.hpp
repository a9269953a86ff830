// What servers said about their tools while a capture was recorded.
#pragma once

#include <map>

#include <hame/artifacts.hpp>
#include <hame/trace/events.hpp>

namespace hame {

struct CapturedTool {
  Value entry;            // the latest: `host_name`, `description`, `input_schema`
  bool read_only = true;  // only if it was said every time
};

// By the tool's name.
inline std::map<ValueId, CapturedTool> captured_tools(const PassContext& pass) {
  const Values values = pass.values();
  const ValueId toolset = values.string(event_kind::toolset).id();
  std::map<ValueId, CapturedTool> tools;
  for (const Event& event : pass.rows<Event>()) {
    if (event.kind == toolset) {
      for (const Value entry : values[event.payload]["tools"].items()) {
        CapturedTool& tool = tools[entry["host_name"].id()];
        tool = {entry, tool.read_only && entry["read_only"].is_true()};
      }
    }
  }
  return tools;
}

}  // namespace hame
