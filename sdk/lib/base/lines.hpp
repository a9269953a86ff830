// Reads a file of any size line by line, in memory that grows only with the longest line.
#pragma once

#include <optional>

#include <hame/base/file.hpp>

namespace hame {

class LineReader {
 public:
  static constexpr size_t longest_line = size_t{256} << 20;

  // Reads no more than the first `limit` bytes.
  explicit LineReader(const fs::path& path, uint64_t limit = UINT64_MAX);

  // The next line without its "\n", valid until the next call.
  std::optional<std::string_view> next();

  uint64_t number() const { return number_; }
  uint64_t bytes_read() const { return bytes_read_; }
  uint64_t size() const { return size_; }

 private:
  bool fill();

  File file_;
  uint64_t limit_;
  uint64_t size_;
  uint64_t bytes_read_ = 0;
  uint64_t number_ = 0;
  std::string buffer_;
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace hame
