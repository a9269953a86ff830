#include <array>
#include <utility>

#include <poll.h>
#include <unistd.h>

#include <hame/base/lines.hpp>
#include <hame/error.hpp>
#include <hame/process/line_stream.hpp>

namespace hame {

std::optional<std::string> LineStream::next(const StopTest& should_stop) {
  constexpr int moment_ms = 50;
  std::array<char, 1 << 16> chunk;
  size_t end = pending_.find('\n', begin_);
  while (end == std::string::npos) {
    pending_.erase(0, std::exchange(begin_, 0));
    if (pollfd readable{descriptor_, POLLIN, 0}; poll(&readable, 1, moment_ms) <= 0) {
      if (should_stop()) {
        return std::nullopt;
      }
      continue;
    }
    const ssize_t count = read(descriptor_, chunk.data(), chunk.size());
    if (count <= 0) {
      return pending_.empty() ? std::nullopt : std::optional(std::exchange(pending_, ""));
    }
    pending_.append(chunk.data(), static_cast<size_t>(count));
    end = pending_.find('\n', pending_.size() - static_cast<size_t>(count));
    if (pending_.size() > LineReader::longest_line) {
      throw Error("a message is over 256 MiB");
    }
  }
  const size_t begin = std::exchange(begin_, end + 1);
  return pending_.substr(begin, end - begin);
}

}  // namespace hame
