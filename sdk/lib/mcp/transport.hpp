// A connection to an MCP server, which carries messages as text and changes none.
#pragma once

#include <memory>

#include <hame/host_types.hpp>
#include <hame/process/line_stream.hpp>

namespace hame::mcp {

// Is given each message of the server, as one line, on any thread.
using Listener = std::function<void(std::string_view message)>;

class Transport {
 public:
  // Ends the server, or the session with it.
  virtual ~Transport() = default;

  // If the server cannot be reached, a request gets an error as its answer, or `has_ended` turns
  // true.
  virtual void send(std::string_view message) = 0;
  virtual bool has_ended() const = 0;

  // Says that nothing more will be sent, and waits for what is still to come. Returns the server's
  // exit code.
  virtual int finish(const StopTest& should_stop) = 0;
};

// The server's variables must have been filled in. A command's stderr is this process's.
std::unique_ptr<Transport> connect_stdio(const ToolServer& server, Listener listener);
std::unique_ptr<Transport> connect_http(const ToolServer& server, Listener listener);

inline std::unique_ptr<Transport> connect(const ToolServer& server, Listener listener) {
  return (server.url.empty() ? connect_stdio : connect_http)(server, std::move(listener));
}

}  // namespace hame::mcp
