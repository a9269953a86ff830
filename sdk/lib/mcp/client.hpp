// Calls the tools of one MCP server.
#pragma once

#include <condition_variable>
#include <deque>

#include <hame/mcp/transport.hpp>
#include <hame/services.hpp>
#include <hame/value.hpp>

namespace hame::mcp {

// Each function throws if the server ends, or the user cancels.
class Client {
 public:
  // Connects in whichever revision the server speaks.
  Client(const Services& services, const ToolServer& server, Values values);

  std::vector<Value> tools();

  // The whole answer, with its `result` or its `error`.
  Value call(std::string_view tool, Value arguments);

 private:
  Value ask(std::string_view method, std::vector<Values::Field> parameters, double seconds);
  Value next_message(double seconds);

  Services services_;
  std::string name_;
  Values values_;
  Value meta_;  // for every request, where there is no handshake
  uint64_t last_id_ = 0;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::string> messages_;
  std::unique_ptr<Transport> transport_;  // last, so that its threads end first
};

}  // namespace hame::mcp
