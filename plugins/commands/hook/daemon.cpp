#include "daemon.hpp"

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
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

// Anyone on the machine can listen on a port.
bool is_served_by_this_user(uint8_t family, const void* address, size_t size, uint16_t port) {
  struct {
    nlmsghdr head;
    inet_diag_req_v2 body;
  } question{{sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST}, {family, IPPROTO_TCP}};
  question.body.id = {.idiag_sport = port,
                      .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}};
  std::memcpy(question.body.id.idiag_src, address, size);
  struct {
    nlmsghdr head;
    inet_diag_msg body;
  } answer{};
  const int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
  return write(kernel, &question, sizeof question) > 0 &&
         read(kernel, &answer, sizeof answer) == sizeof answer &&
         answer.head.nlmsg_type == SOCK_DIAG_BY_FAMILY && answer.body.idiag_uid == geteuid();
}

// -1 unless this user listens there, on this machine, since the payload is not yet redacted.
int start_connecting(const std::string& authority) {
  const size_t colon = authority.rfind(':');
  const std::string host = authority.substr(0, colon);
  const uint16_t port =
      htons(static_cast<uint16_t>(std::strtol(authority.c_str() + (colon + 1), nullptr, 10)));
  const sockaddr_in four{AF_INET, port, {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in6 six{AF_INET6, port, 0, in6addr_loopback};
  const bool is_six = host == "[::1]";
  if (!is_six && host != "127.0.0.1" && host != "localhost") {
    return -1;
  }
  if (is_six ? !is_served_by_this_user(AF_INET6, &six.sin6_addr, sizeof six.sin6_addr, port)
             : !is_served_by_this_user(AF_INET, &four.sin_addr, sizeof four.sin_addr, port)) {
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
