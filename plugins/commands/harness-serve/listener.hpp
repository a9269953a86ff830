// The daemon's HTTP. A web page can make a browser call a port on this machine, so the Host and
// the Origin of each request are checked, before its token.
#pragma once

#include <memory>

#include "routes.hpp"

namespace hame::daemon {

class Listener {
 public:
  // Serves until it is destroyed. Port 0 is any free one.
  Listener(Routes& routes, const std::string& host, int port, size_t largest_body);
  ~Listener();

  std::string url() const;

 private:
  class Server;
  std::unique_ptr<Server> server_;
};

}  // namespace hame::daemon
