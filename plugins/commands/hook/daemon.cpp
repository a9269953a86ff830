#include "daemon.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>

#include <arpa/inet.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace hame::hook {
namespace {

using Clock = std::chrono::steady_clock;

std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    std::array<char, 4> code;
    std::snprintf(code.data(), code.size(), "%%%02X", static_cast<unsigned char>(c));
    out += std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_'
               ? std::string{c}
               : code.data();
  }
  return out;
}

// -1 unless the address is this machine's, since the payload is not yet redacted.
int start_connecting(const std::string& authority) {
  const size_t colon = authority.rfind(':');
  const std::string host = authority.substr(0, colon);
  const uint16_t port =
      htons(static_cast<uint16_t>(std::strtol(authority.c_str() + colon + 1, nullptr, 10)));
  const sockaddr_in four{AF_INET, port, {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in6 six{AF_INET6, port, 0, in6addr_loopback};
  const bool is_six = host == "[::1]";
  if (!is_six && host != "127.0.0.1" && host != "localhost") {
    return -1;
  }
  const int connection =
      socket(is_six ? AF_INET6 : AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const int started =
      is_six ? connect(connection, reinterpret_cast<const sockaddr*>(&six), sizeof six)
             : connect(connection, reinterpret_cast<const sockaddr*>(&four), sizeof four);
  return started == 0 || errno == EINPROGRESS ? connection : -1;
}

bool is_ready(int connection, short event, Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  pollfd awaited{connection, event, 0};
  return left > 0 && poll(&awaited, 1, static_cast<int>(left)) > 0;
}

}  // namespace

std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value && *value ? value : otherwise;
}

bool post_to_daemon(const std::string& host, const std::string& payload) {
  const std::chrono::duration<double> patience(
      std::min(std::strtod(variable("JDSL_HOOK_TIMEOUT", "0.5").c_str(), nullptr), 60.0));
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(patience);
  const std::string url = variable("JDSL_INGEST_URL", "http://127.0.0.1:8848");
  const std::string authority =
      url.starts_with("http://") ? url.substr(7, url.find('/', 7) - 7) : "";
  const int connection = start_connecting(authority);
  if (connection < 0) {
    return false;
  }
  const std::string request =
      "POST /hook/" + escaped(host) + "?cap=" + escaped(variable("JDSL_CAPTURE_ID")) +
      " HTTP/1.0\r\nHost: " + authority +
      "\r\nContent-Type: application/json\r\nX-JDSL-Capture-Token: " +
      escaped(variable("JDSL_CAPTURE_TOKEN")) +
      "\r\nX-Hame-Delivery: " + variable("HAME_DELIVERY") +
      "\r\nContent-Length: " + std::to_string(payload.size()) + "\r\n\r\n" + payload;
  for (std::string_view rest = request; !rest.empty();) {
    const ssize_t sent =
        is_ready(connection, POLLOUT, deadline) ? write(connection, rest.data(), rest.size()) : -1;
    if (sent < 0) {
      return false;
    }
    rest.remove_prefix(static_cast<size_t>(sent));
  }
  std::string reply;
  std::array<char, 4096> chunk;
  while (!reply.ends_with(R"({"ok":true})") && !reply.ends_with(R"({"ok": true})")) {
    const ssize_t count =
        is_ready(connection, POLLIN, deadline) ? read(connection, chunk.data(), chunk.size()) : -1;
    if (count <= 0) {
      return false;
    }
    reply.append(chunk.data(), static_cast<size_t>(count));
  }
  return true;
}

}  // namespace hame::hook
