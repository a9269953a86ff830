// MCP's messages. Up to 2025-11-25 a connection starts with `initialize`. From 2026-07-28 there is
// no handshake, and each request names its revision in `_meta`.
#pragma once

#include <array>

#include <hame/value.hpp>

namespace hame::mcp {

inline constexpr const char* stateless_revision = "2026-07-28";
inline constexpr std::array handshake_revisions{"2025-11-25", "2025-06-18", "2025-03-26",
                                                "2024-11-05"};

inline constexpr const char* revision_key = "io.modelcontextprotocol/protocolVersion";

enum class Fault {
  parse = -32700,
  request = -32600,
  method = -32601,
  parameters = -32602,
  internal = -32603,
  revision = -32022
};

// With no id, it is a notification.
inline Value request(Values make, Value id, std::string_view method, Value parameters) {
  return make.object({{"jsonrpc", make.string("2.0")},
                      {"id", id},
                      {"method", make.string(method)},
                      {"params", parameters}});
}

inline Value reply(Value id, Value result) {
  const Values make = result.values();
  return make.object({{"jsonrpc", make.string("2.0")}, {"id", id}, {"result", result}});
}

inline Value refusal(Values make, Value id, Fault fault, std::string_view message,
                     Value data = {}) {
  const Value error = make.object({{"code", make.number(static_cast<int>(fault))},
                                   {"message", make.string(message)},
                                   {"data", data}});
  return make.object(
      {{"jsonrpc", make.string("2.0")}, {"id", id ? id : make.null()}, {"error", error}});
}

// One revision let a line hold an array of messages.
template <class Visit>
void for_each_message(Value line, Visit visit) {
  for (size_t i = 0; i < (line.is_array() ? line.size() : 1); ++i) {
    visit(line.is_array() ? line.at(i) : line);
  }
}

}  // namespace hame::mcp
