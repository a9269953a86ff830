// An HTTP server for this machine alone, with cpp-httplib set up for many quick requests.
#pragma once

#include <thread>

#include <httplib.h>

namespace hame {

class LoopbackServer : public httplib::Server {
 public:
  // The caller refuses a body over `largest_body`; the server only sees that no request is
  // endless.
  explicit LoopbackServer(size_t largest_body);
  ~LoopbackServer() override { stop(); }

  // Serves until it is destroyed, and returns its URL. Port 0 is any free one.
  std::string start(const std::string& host, int port);

 private:
  bool process_and_close_socket(socket_t socket) override;
  bool has_input(socket_t socket) const;
  void linger(socket_t socket) const;
  bool serve_request(httplib::Stream& stream);

  size_t largest_body_;
  std::jthread thread_;
};

// A web page can make a browser call a port on this machine. Null if the Host and the Origin are
// this machine's, or the Origin is the `null` of a sandboxed page.
const char* why_not_local(const httplib::Request& request);

}  // namespace hame
