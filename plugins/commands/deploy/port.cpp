#include "port.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include <hame/base/file.hpp>

namespace hame::deploy {
namespace {

struct Socket {
  Socket(in_addr_t host, int port)
      : address{AF_INET, htons(static_cast<uint16_t>(port)), {htonl(host)}} {}

  sockaddr* name() { return reinterpret_cast<sockaddr*>(&address); }
  bool connects() { return connect(file.descriptor(), name(), size) == 0; }

  File file{"a socket", Adopted{socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)}};
  sockaddr_in address;
  socklen_t size = sizeof address;
};

}  // namespace

int free_port(int wanted) {
  Socket probe(INADDR_LOOPBACK, wanted);
  const int yes = 1;
  setsockopt(probe.file.descriptor(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  const bool is_free = bind(probe.file.descriptor(), probe.name(), probe.size) == 0 &&
                       getsockname(probe.file.descriptor(), probe.name(), &probe.size) == 0;
  return is_free ? ntohs(probe.address.sin_port) : 0;
}

bool is_listening(int port) {
  return Socket(INADDR_LOOPBACK, port).connects();
}

// 127.0.0.2 is this machine too, but not what a server bound to 127.0.0.1 has.
bool listens_everywhere(int port) {
  return Socket(INADDR_LOOPBACK + 1, port).connects();
}

std::string loopback_url(int port) {
  return "http://127.0.0.1:" + std::to_string(port);
}

}  // namespace hame::deploy
