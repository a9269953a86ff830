#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hame/process/child.hpp>
#include <hame/process/descendants.hpp>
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
  lines_ = LineStream(socket_);
}

Child::~Child() {
  close(socket_);
  const auto deadline =
      std::chrono::steady_clock::now() + (services_.cancelled() ? 100ms : 2000ms);
  while (pid_ > 0 && waitpid(pid_, nullptr, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) {
      if (services_.cancelled()) {
        kill(pid_, SIGSTOP);
        kill_descendants(pid_);
      }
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
  auto line = lines_.next([&] { return services_.cancelled(); });
  if (!line) {
    services_.stop_if_cancelled();
  }
  return line;
}

}  // namespace hame
