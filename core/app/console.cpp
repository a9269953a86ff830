#include "app/console.hpp"

#include <atomic>
#include <csignal>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

namespace hame::core {
using namespace std::chrono_literals;
namespace {

std::atomic<bool> interrupted;

constexpr std::string_view clear_line = "\r\033[K";

std::chrono::milliseconds progress_interval(bool on_terminal) {
  return on_terminal ? 200ms : 1000ms;
}

}  // namespace

Console::Console()
    : on_terminal_(isatty(STDERR_FILENO) != 0),
      next_progress_(std::chrono::steady_clock::now() + progress_interval(on_terminal_)) {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {  // unless under nohup
    sigaction(SIGHUP, &action, nullptr);
  }
  // A write past the file size limit then fails like one to a full disk, and is rolled back.
  std::signal(SIGXFSZ, SIG_IGN);
}

void Console::log(std::string_view line) {
  const std::lock_guard lock(mutex_);
  fmt::print(stderr, "{}{}\n", on_terminal_ ? clear_line : "", line);
}

void Console::progress(std::string_view label, uint64_t done, uint64_t total) {
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (done >= total) {
    fmt::print(stderr, "{}", on_terminal_ ? clear_line : "");
  } else if (now >= next_progress_) {
    next_progress_ = now + progress_interval(on_terminal_);
    fmt::print(stderr, "{}{} {}%{}", on_terminal_ ? clear_line : "", label, 100 * done / total,
               on_terminal_ ? "" : "\n");
  }
}

void Console::report_error(std::string_view message, bool as_json) {
  log(fmt::format("hame: {}", message));
  if (as_json) {
    const nlohmann::json document{{"error", message}};
    fmt::print("{}\n", document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  }
}

bool Console::cancelled() {
  return interrupted;
}

}  // namespace hame::core
