// Files whose every failure is an Error that names the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include <fcntl.h>

namespace hame {

namespace fs = std::filesystem;

struct Adopted {
  int descriptor;
};

class File {
 public:
  // `flags` and `mode` are those of open(2).
  explicit File(fs::path path, int flags = O_RDONLY, mode_t mode = 0600);
  // Takes over a descriptor that is open. `path` is only for messages.
  File(fs::path path, Adopted open) : path_(std::move(path)), descriptor_(open.descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  const fs::path& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  uint64_t size() const;

  // Returns 0 only at the end.
  size_t read(char* into, size_t most);
  void write(std::string_view bytes);
  void truncate(uint64_t size);
  void seek(uint64_t offset);

  // At most `most` bytes, from where the last read ended.
  std::string read_on(size_t most = SIZE_MAX);

  // Lets the disk start on what was written, so that `sync` has less to wait for.
  void start_sync();
  void sync();

  // Waits until no other process holds it. It is released with the file.
  void lock();
  bool try_lock();
  // Waits only for one who is looking at the lock, or has just forked with it.
  bool lock_soon();
  bool is_locked_by_another();

 private:
  template <class Result>
  Result check(Result result, const char* action) const;

  fs::path path_;
  int descriptor_;
};

// Throws if it is over `largest`, which is a whole number of KiB. A plain file is then not read.
std::string read_whole(const fs::path& path, size_t largest);

// These throw at 256 MiB.
std::string read_file(const fs::path& path);
std::string read_standard_input();

// At most `most` bytes from the start of a file.
std::string read_file(const fs::path& path, size_t most);

// At most `most` bytes from the end of a file.
std::string read_tail(const fs::path& path, size_t most);

// For a file that a crash may cost: it does not wait for the disk. Makes the file's folder.
void write_file(const fs::path& path, std::string_view bytes, mode_t mode = 0666);

// Whether `path` is `folder` or under it, going by their spelling.
bool is_within(const fs::path& path, const fs::path& folder);

// Throws if `path` holds a file that does not begin with `start`, as a `kind` does. So a mistyped
// output replaces only what the same verb could have written.
void expect_replaceable(const fs::path& path, std::string_view start, std::string_view kind);

// Afterwards, even after a crash, the file holds either all of `bytes` or what it held before.
void replace_file(const fs::path& path, std::string_view bytes, mode_t mode = 0600);

}  // namespace hame
