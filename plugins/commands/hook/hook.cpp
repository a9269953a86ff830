// `hame-hook HOST [--env FILE] [FLAGS OF hame]` takes one hook payload on stdin, and gets it into
// a capture: through the daemon, or else through `hame capture hook`. A host runs it around every
// tool call, so it is static and small. Whatever happens, it prints {} and exits with 0.
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon.hpp"

namespace hame::hook {
namespace {

// After this it goes on in the background.
constexpr unsigned longest_wait_seconds = 2;
constexpr size_t largest_payload = size_t{256} << 20;

// Until the end, or until a host that leaves the input open has been silent for a second.
std::string read_all(int descriptor) {
  std::string text;
  std::array<char, 1 << 16> chunk;
  ssize_t count = 0;
  for (pollfd readable{descriptor, POLLIN, 0};
       poll(&readable, 1, 1000) > 0 &&
       (count = read(descriptor, chunk.data(), chunk.size())) > 0;) {
    if (text.size() + static_cast<size_t>(count) > largest_payload) {
      throw std::runtime_error("the payload on stdin is over 256 MiB, and is not recorded");
    }
    text.append(chunk.data(), static_cast<size_t>(count));
  }
  return text;
}

// The file holds NAME=VALUE entries, each ended by a NUL. Without it, the capture has finished.
bool load_environment(const char* path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  const std::string entries = file < 0 ? "" : read_all(file);
  for (size_t at = 0, end = 0; (end = entries.find('\0', at)) != std::string::npos; at = end + 1) {
    const size_t equals = entries.find('=', at);
    setenv(entries.substr(at, equals - at).c_str(), entries.c_str() + std::min(equals + 1, end),
           1);
  }
  return !entries.empty();
}

// By it the store knows an event that the daemon took, too late to say so.
std::string new_delivery_id() {
  std::array<unsigned long long, 2> random{};
  [[maybe_unused]] const int never_fails = getentropy(random.data(), sizeof random);
  std::array<char, 33> text;
  std::snprintf(text.data(), text.size(), "%016llx%016llx", random[0], random[1]);
  return text.data();
}

void hand_to_hame(const std::string& payload, const std::vector<const char*>& flags) {
  std::array<char, 4096> self{};
  std::string program =
      readlink("/proc/self/exe", self.data(), self.size() - 1) > 0 ? self.data() : "";
  program.replace(program.rfind('/') + 1, std::string::npos, "hame");
  std::vector<const char*> words{program.c_str(), "capture", "hook"};
  words.insert(words.end(), flags.begin(), flags.end());
  words.push_back(nullptr);
  const int input = memfd_create("payload", MFD_CLOEXEC);
  const int errors = memfd_create("errors", MFD_CLOEXEC);
  if (pwrite(input, payload.data(), payload.size(), 0) != static_cast<ssize_t>(payload.size())) {
    return;
  }
  if (fork() == 0) {
    // It holds none of the host's pipes, so the host does not wait for it.
    dup2(input, STDIN_FILENO);
    dup2(errors, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    setsid();
    execv(words[0], const_cast<char* const*>(words.data()));
    std::perror(words[0]);
    _exit(1);
  }
  struct sigaction interrupt{};
  interrupt.sa_handler = [](int) {};
  sigaction(SIGALRM, &interrupt, nullptr);
  alarm(longest_wait_seconds);
  wait(nullptr);
  lseek(errors, 0, SEEK_SET);
  std::fputs(read_all(errors).c_str(), stderr);
}

void forward(std::vector<const char*> words) {
  if (words.empty() || *words[0] == '-') {
    std::fputs(
        "Usage: hame-hook HOST, with a hook's payload on stdin. `hame capture start --help` says "
        "more.\n",
        stderr);
    return;
  }
  const std::string payload = read_all(STDIN_FILENO);
  if (words.size() > 2 && words[1] == std::string_view("--env")) {
    if (!load_environment(words[2])) {
      return;
    }
    words.erase(words.begin() + 1, words.begin() + 3);
  }
  if (variable("JDSL_CAPTURE_ID").empty() || payload.empty()) {
    return;
  }
  setenv("HAME_DELIVERY", new_delivery_id().c_str(), 1);
  if (!post_to_daemon(words[0], payload)) {
    hand_to_hame(payload, words);
  }
}

}  // namespace
}  // namespace hame::hook

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    hame::hook::forward({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hame-hook: %s\n", error.what());
  }
  std::puts("{}");
}
