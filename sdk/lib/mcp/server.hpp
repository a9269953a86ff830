// Offers tools over MCP, on stdin and stdout.
#pragma once

#include <functional>
#include <map>

#include <hame/services.hpp>
#include <hame/value.hpp>

namespace hame::mcp {

// Returns an object. An Error that it throws is the tool's failure, for the model to read.
using ToolHandler = std::function<Value(Value arguments)>;

struct Offer {
  std::string name;
  std::string tools;  // JSON: the array that `tools/list` gives
  std::map<std::string, ToolHandler, std::less<>> handlers;
};

// Until stdin ends or the user cancels. Arguments are checked for those that are required, and for
// their types.
void serve(const Services& services, const Offer& offer);

}  // namespace hame::mcp
