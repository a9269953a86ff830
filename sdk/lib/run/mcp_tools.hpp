// The tools of the servers in an mcp.json. A package may name one as the server does, or as the
// host that it was recorded on did: `echo`, `mcp__demo__echo`, `mcp_demo_echo` or `demo_echo`.
#pragma once

#include <list>

#include <hame/behavior/interpreter.hpp>
#include <hame/mcp/client.hpp>

namespace hame::package {

class McpTools {
 public:
  // Starts every server. Throws, naming the line, if the file is malformed.
  McpTools(const Services& services, const std::string& path, Values values);

  // Throws if two servers have it.
  bool has(const std::string& tool) const;

  // Its entry in its server's list.
  Value listing(const std::string& tool) const { return bindings_.find(tool)->second.listing; }
  Reply call(const std::string& tool, Value arguments);

 private:
  struct Binding {
    mcp::Client* client;
    std::string server;
    Value listing;
  };

  std::list<mcp::Client> clients_;
  std::multimap<std::string, Binding> bindings_;
};

}  // namespace hame::package
