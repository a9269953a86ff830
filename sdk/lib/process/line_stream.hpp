// Lines from a pipe or a socket, whose reader must be able to give up waiting.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace hame {

using StopTest = std::function<bool()>;

class LineStream {
 public:
  // The descriptor stays the caller's.
  explicit LineStream(int descriptor = -1) : descriptor_(descriptor) {}

  // Without its "\n". Nothing at the end, or once there is nothing to read and `should_stop`.
  std::optional<std::string> next(const StopTest& should_stop);

 private:
  int descriptor_;
  std::string pending_;
  size_t begin_ = 0;
};

}  // namespace hame
