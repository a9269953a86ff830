// An HTTP server for this machine alone, with cpp-httplib set up for many quick requests.
#pragma once

#include <thread>

#include <httplib.h>

namespace hame {

class LoopbackServer : public httplib::Server {
 public:
  LoopbackServer();
  ~LoopbackServer() override { stop(); }

  // Serves until it is destroyed, and returns its URL. Port 0 is any free one.
  std::string start(const std::string& host, int port);

 private:
  std::jthread thread_;
};

// A web page can make a browser call a port on this machine. Null if the Host and the Origin are
// this machine's, or the Origin is the `null` of a sandboxed page.
const char* why_not_local(const httplib::Request& request);

}  // namespace hame
