// The time, for records and for deadlines.
#pragma once

#include <chrono>
#include <string>

namespace hame {

// Such as 2027-01-02T09:30:00.250Z.
std::string utc_text(
    std::chrono::system_clock::time_point time = std::chrono::system_clock::now());

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace hame
