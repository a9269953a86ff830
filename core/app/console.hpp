// Everything that the core shows the user, and the user's request to stop.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string_view>

namespace hame::core {

class Console {
 public:
  // Installs the one signal handler. A second interrupt ends the process at once.
  Console();

  void log(std::string_view line);
  void progress(std::string_view label, uint64_t done, uint64_t total);

  // With `as_json`, the message is also stdout's one document.
  void report_error(std::string_view message, bool as_json);

  static bool cancelled();

 private:
  std::mutex mutex_;
  bool on_terminal_;
  std::chrono::steady_clock::time_point next_progress_;
};

}  // namespace hame::core
