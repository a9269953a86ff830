#include <array>
#include <ctime>

#include <sys/stat.h>

#include <hame/base/tree.hpp>

namespace hame {

void remove_tree(const fs::path& path) {
  const mode_t mode = stamp_of(path).mode;
  if (S_ISDIR(mode)) {
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add);
    for (const auto& entry : fs::directory_iterator(path)) {
      // Folders can nest deeper than a path can be long, so a deep one is first lifted to the top.
      if (constexpr size_t deep = 3000; entry.path().native().size() > deep) {
        const fs::path lifted = path.native().substr(0, path.native().find('/', deep / 2)) +
                                ".lifted" + std::to_string(stamp_of(entry.path()).inode);
        fs::rename(entry, lifted);
        remove_tree(lifted);
      } else {
        remove_tree(entry);
      }
    }
  }
  if (mode != 0) {
    fs::remove(path);
  }
}

Stamp stamp_of(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) {
    return {};
  }
  const auto nanoseconds = [](timespec time) {
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  return {status.st_mode, static_cast<uint64_t>(status.st_size), status.st_ino,
          nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

Stamp settled_stamp(const std::string& path, int seconds_back) {
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {std::time(nullptr) - seconds_back, 0}}};
  utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
  return stamp_of(path);
}

}  // namespace hame
