// Files whose every failure is an Error that names the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <fcntl.h>

namespace hame {

namespace fs = std::filesystem;

class File {
 public:
  // `flags` and `mode` are those of open(2).
  explicit File(fs::path path, int flags = O_RDONLY, mode_t mode = 0600);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  const fs::path& path() const { return path_; }
  uint64_t size() const;

  // Returns 0 only at the end.
  size_t read(char* into, size_t most);
  void write(std::string_view bytes);
  void truncate(uint64_t size);

  // Lets the disk start on what was written, so that `sync` has less to wait for.
  void start_sync();
  void sync();

  // Waits until no other process holds it. It is released with the file.
  void lock();

 private:
  template <class Result>
  Result check(Result result, const char* action) const;

  fs::path path_;
  int descriptor_;
};

// At most `most` bytes from the start of a file.
std::string read_file(const fs::path& path, size_t most = SIZE_MAX);

// Afterwards, even after a crash, the file holds either all of `bytes` or what it held before.
void replace_file(const fs::path& path, std::string_view bytes, mode_t mode = 0600);

}  // namespace hame
