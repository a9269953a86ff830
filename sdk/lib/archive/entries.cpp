#include <fmt/format.h>

#include <hame/archive/entries.hpp>
#include <hame/base/digest.hpp>
#include <hame/base/text.hpp>
#include <hame/error.hpp>

namespace hame {
namespace {

constexpr size_t largest_archive = size_t{64} << 20;

// An editor or a checkout on Windows may have added carriage returns. In a file of unknown kind
// they may be data, so there they go only if that gives back what the manifest lists.
void restore_line_ends(Entries& entries) {
  const std::string manifest = entries[manifest_entry];
  for (auto& [name, bytes] : entries) {
    if (bytes.contains('\r') && !manifest.contains(digest_of(bytes))) {
      std::string bare = replaced(bytes, "\r", "");
      if (name.ends_with(".json") || name.ends_with(".md") || manifest.contains(digest_of(bare))) {
        bytes = std::move(bare);
      }
    }
  }
}

Entries read_folder(const fs::path& folder) {
  Entries entries;
  if (!fs::exists(folder / manifest_entry)) {
    return entries;
  }
  size_t room = package_limits.bytes;
  for (fs::recursive_directory_iterator file(folder), end; file != end; ++file) {
    const std::string name = file->path().lexically_relative(folder);
    // What git and editors leave is no part of it.
    if (file->path().filename().native().starts_with('.') || name.ends_with('~')) {
      file.disable_recursion_pending();
    } else if (file->is_symlink()) {
      throw Error(fmt::format("{} is a link; put a copy in its place", printable(name)));
    } else if (file->is_regular_file()) {
      if (file->file_size() > room || entries.size() == package_limits.entries) {
        throw Error(fmt::format("it has more than {} MiB, or {} files", package_limits.bytes >> 20,
                                package_limits.entries));
      }
      room -= file->file_size();
      entries[name] = read_file(*file);
    }
  }
  restore_line_ends(entries);
  return entries;
}

}  // namespace

Entries read_entries(const fs::path& path) {
  const bool is_folder = fs::is_directory(path);
  const std::string archive = is_folder ? "" : read_file(path, largest_archive + 1);
  try {
    if (archive.size() > largest_archive) {
      throw Error(fmt::format("it is over {} MiB", largest_archive >> 20));
    }
    return is_folder ? read_folder(path) : unzip(archive, package_limits);
  } catch (const Error& error) {
    throw Error(fmt::format("{} is not a sound package: {}{}", path.string(), error.what(),
                            is_folder ? "" : "; get or compile it again"));
  }
}

std::string digest_of(std::string_view bytes) {
  return "sha256:" + sha256(bytes);
}

std::string signed_text(const Entries& entries) {
  return "hame.signature.v1\n" + entries.at(manifest_entry);
}

}  // namespace hame
