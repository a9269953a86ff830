#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hame/process/child.hpp>
#include <hame/process/spawn.hpp>

namespace hame {
using namespace std::chrono_literals;

Child::Child(const Services& services, const std::vector<std::string>& command)
    : services_(services) {
  constexpr int channel = 3;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw Error(fmt::format("cannot start {}: {}", command.front(), std::strerror(errno)));
  }
  try {
    pid_ = spawn({command}, {{ends[1], channel}, {STDERR_FILENO, STDOUT_FILENO}}, false);
  } catch (const Error&) {
    std::ranges::for_each(ends, close);
    throw;
  }
  close(ends[1]);
  socket_ = ends[0];
}

Child::~Child() {
  close(socket_);
  const auto deadline =
      std::chrono::steady_clock::now() + (services_.cancelled() ? 100ms : 2000ms);
  while (waitpid(pid_, nullptr, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(pid_, SIGKILL);
    }
    std::this_thread::sleep_for(250us);
  }
}

void Child::write_line(std::string line) const {
  line += '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0) {
      return;
    }
    rest.remove_prefix(static_cast<size_t>(sent));
  }
}

std::optional<std::string> Child::read_line() {
  constexpr int cancel_check_ms = 200;
  std::array<char, 1 << 16> chunk;
  size_t end = pending_.find('\n');
  while (end == std::string::npos) {
    services_.stop_if_cancelled();
    if (pollfd readable{socket_, POLLIN, 0}; poll(&readable, 1, cancel_check_ms) > 0) {
      const ssize_t count = read(socket_, chunk.data(), chunk.size());
      if (count <= 0) {
        services_.stop_if_cancelled();
        return std::nullopt;
      }
      pending_.append(chunk.data(), static_cast<size_t>(count));
      end = pending_.find('\n', pending_.size() - static_cast<size_t>(count));
    }
  }
  std::string line = pending_.substr(0, end);
  pending_.erase(0, end + 1);
  return line;
}

}  // namespace hame
