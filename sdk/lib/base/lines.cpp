#include <cstring>

#include <fmt/format.h>

#include <hame/base/lines.hpp>
#include <hame/error.hpp>

namespace hame {

LineReader::LineReader(const fs::path& path, uint64_t limit)
    : file_(path),
      limit_(limit),
      size_(std::min(limit, file_.size())),
      buffer_(size_t{1} << 18, '\0') {}

std::optional<std::string_view> LineReader::next() {
  size_t length = 0;
  for (;;) {
    const std::string_view pending(buffer_.data() + begin_, end_ - begin_);
    length = std::min(pending.find('\n', length), pending.size());
    if (length < pending.size() || !fill()) {
      break;
    }
  }
  if (begin_ == end_) {
    return std::nullopt;
  }
  const std::string_view line(buffer_.data() + begin_, length);
  begin_ = std::min(begin_ + length + 1, end_);
  ++number_;
  return line;
}

bool LineReader::fill() {
  if (begin_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= begin_;
    begin_ = 0;
  }
  if (end_ == buffer_.size()) {
    if (end_ >= longest_line) {
      throw Error(
          fmt::format("{}:{}: the line is over {} MiB; put each record on a line of its own",
                      file_.path().string(), number_ + 1, longest_line >> 20));
    }
    buffer_.resize(2 * end_);
  }
  const size_t count =
      file_.read(buffer_.data() + end_, std::min(buffer_.size() - end_, limit_ - bytes_read_));
  end_ += count;
  bytes_read_ += count;
  return count > 0;
}

}  // namespace hame
