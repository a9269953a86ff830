#include <memory>

#include <fmt/format.h>

#include <hame/base/untrusted_folder.hpp>
#include <hame/error.hpp>

namespace hame {
namespace {

// Names the open folder itself, whatever its path has come to mean since.
fs::path pinned(const File& folder) {
  return fmt::format("/proc/self/fd/{}", folder.descriptor());
}

// Null if the folder is not there and `make` is false.
std::unique_ptr<File> open_parent(const fs::path& root, const fs::path& relative, bool make) {
  if (!is_within(root / relative, root)) {
    throw Error(fmt::format("{} is outside {}", relative.string(), root.string()));
  }
  auto folder = std::make_unique<File>(root, O_RDONLY | O_DIRECTORY);
  for (const fs::path& step : relative.lexically_normal().parent_path()) {
    const fs::path next = pinned(*folder) / step;
    if (!fs::is_directory(fs::symlink_status(next))) {
      if (!make) {
        return nullptr;
      }
      fs::remove(next);
      fs::create_directory(next);
    }
    folder = std::make_unique<File>(next, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  }
  return folder;
}

}  // namespace

std::optional<std::string> UntrustedFolder::read(const fs::path& relative, size_t most) const {
  try {
    if (const auto folder = open_parent(root_, relative, false)) {
      const File file(pinned(*folder) / relative.filename(), O_PATH | O_NOFOLLOW);
      if (fs::is_regular_file(pinned(file))) {
        return read_file(pinned(file), most);
      }
    }
  } catch (const std::runtime_error&) {
    return std::nullopt;  // it is not there, or is being changed
  }
  return std::nullopt;
}

void UntrustedFolder::write(const fs::path& relative, std::string_view bytes, mode_t mode) const {
  const auto folder = open_parent(root_, relative, true);
  const fs::path draft = pinned(*folder) / ".hame-draft";
  const fs::path target = pinned(*folder) / relative.filename();
  fs::remove_all(draft);
  File(draft, O_WRONLY | O_CREAT | O_EXCL, mode).write(bytes);
  if (fs::is_directory(fs::symlink_status(target))) {
    fs::remove_all(target);
  }
  fs::rename(draft, target);
}

void UntrustedFolder::remove(const fs::path& relative) const {
  if (const auto folder = open_parent(root_, relative, false)) {
    fs::remove_all(pinned(*folder) / relative.filename());
  }
}

fs::path UntrustedFolder::clear(const fs::path& relative) const {
  fs::remove_all(pinned(*open_parent(root_, relative, true)) / relative.filename());
  return root_ / relative;
}

}  // namespace hame
