// A server's list of tools, as the event that keeps it for the compiler.
#pragma once

#include <hame/importer.hpp>
#include <hame/trace/events.hpp>
#include <hame/value/json.hpp>

namespace hame::mcp {

inline NewEvent toolset_event(Values make, Value tools) {
  const auto entry = [&](Value tool) {
    return make.object(
        {{"host_name", tool["name"]},
         {"description", tool["description"]},
         {"input_schema", tool["inputSchema"]},
         {"output_schema", tool["outputSchema"]},
         {"read_only", make.boolean(tool["annotations"]["readOnlyHint"].is_true())}});
  };
  return {event_kind::toolset,
          to_json(make.object({{"tools", make.array_of(tools.items(), entry)}}))};
}

}  // namespace hame::mcp
