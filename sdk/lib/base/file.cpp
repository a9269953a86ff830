#include <array>
#include <cstring>

#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <hame/base/file.hpp>
#include <hame/error.hpp>

namespace hame {
namespace {

constexpr size_t largest_input = size_t{256} << 20;

// A pipe or a device tells no size, and may never end.
std::string read_whole(File file, size_t largest) {
  if (file.size() <= largest) {
    if (std::string bytes = file.read_on(largest);
        bytes.size() < largest || file.read_on(1).empty()) {
      return bytes;
    }
  }
  const bool is_small = largest < (1U << 20);
  throw Error(fmt::format("{} is over {} {}, the limit for such an input", file.path().string(),
                          largest >> (is_small ? 10 : 20), is_small ? "KiB" : "MiB"));
}

}  // namespace

template <class Result>
Result File::check(Result result, const char* action) const {
  if (result < 0) {
    throw Error(errno == EINTR ? "cancelled"
                               : fmt::format("cannot {} {}: {}", action, path_.string(),
                                             std::strerror(errno)));
  }
  return result;
}

File::File(fs::path path, int flags, mode_t mode)
    : path_(std::move(path)),
      descriptor_(check(open(path_.c_str(), flags | O_CLOEXEC, mode), "open")) {}

File::~File() {
  close(descriptor_);
}

uint64_t File::size() const {
  struct stat status{};
  check(fstat(descriptor_, &status), "read");
  return static_cast<uint64_t>(status.st_size);
}

size_t File::read(char* into, size_t most) {
  return static_cast<size_t>(check(::read(descriptor_, into, most), "read"));
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    bytes.remove_prefix(
        static_cast<size_t>(check(::write(descriptor_, bytes.data(), bytes.size()), "write")));
  }
}

void File::truncate(uint64_t size) {
  check(ftruncate(descriptor_, static_cast<off_t>(size)), "write");
}

void File::seek(uint64_t offset) {
  check(lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET), "read");
}

std::string File::read_on(size_t most) {
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (const size_t count = read(chunk.data(), std::min(chunk.size(), most - bytes.size()))) {
    bytes.append(chunk.data(), count);
  }
  return bytes;
}

void File::start_sync() {
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
}

void File::sync() {
  check(fsync(descriptor_), "write");
}

void File::lock() {
  check(flock(descriptor_, LOCK_EX), "lock");
}

bool File::try_lock() {
  return flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
}

bool File::lock_soon() {
  for (int tries = 0; tries < 100 && !try_lock(); ++tries) {
    usleep(5000);
  }
  return try_lock();
}

bool File::is_locked_by_another() {
  // Shared, so that two who ask at once do not mistake each other for the holder.
  return flock(descriptor_, LOCK_SH | LOCK_NB) != 0 || flock(descriptor_, LOCK_UN) != 0;
}

void write_file(const fs::path& path, std::string_view bytes, mode_t mode) {
  fs::create_directories(fs::absolute(path).parent_path());
  File(path, O_WRONLY | O_CREAT | O_TRUNC, mode).write(bytes);
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

std::string read_file(const fs::path& path, size_t most) {
  return File(path).read_on(most);
}

std::string read_file(const fs::path& path) {
  return read_whole(path, largest_input);
}

std::string read_whole(const fs::path& path, size_t largest) {
  return read_whole(File(path), largest);
}

std::string read_standard_input() {
  return read_whole(File("stdin", Adopted{dup(STDIN_FILENO)}), largest_input);
}

std::string read_tail(const fs::path& path, size_t most) {
  File file(path);
  file.seek(file.size() - std::min<uint64_t>(file.size(), most));
  return file.read_on(most);
}

void expect_replaceable(const fs::path& path, std::string_view start, std::string_view kind) {
  std::error_code absent;
  if (fs::is_regular_file(path, absent) && !start.starts_with(read_file(path, start.size()))) {
    throw Error(fmt::format("{} is there and is no {}; name another file, or delete it",
                            path.string(), kind));
  }
}

void replace_file(const fs::path& path, std::string_view bytes, mode_t mode) {
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    File(path, O_WRONLY).write(bytes);  // a device or a pipe must not be renamed over
    return;
  }
  const fs::path draft = fmt::format("{}.{}.part", path.string(), getpid());
  try {
    File file(draft, O_WRONLY | O_CREAT | O_TRUNC, mode);
    file.write(bytes);
    file.sync();
    fs::rename(draft, path);
  } catch (...) {
    std::error_code absent;
    fs::remove(draft, absent);
    throw;
  }
  File(fs::absolute(path).parent_path()).sync();
}

}  // namespace hame
