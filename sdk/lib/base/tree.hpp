// Trees of files that others may have changed.
#pragma once

#include <hame/base/file.hpp>

namespace hame {

// Follows no link. Agents leave folders that even their owner cannot empty, as Go's module cache
// is.
void remove_tree(const fs::path& path);

// What tells, without a read, that a file is as it was. No program can set `changed` back.
struct Stamp {
  mode_t mode = 0;  // 0 if there is no file
  uint64_t size = 0;
  uint64_t inode = 0;
  int64_t modified = 0;
  int64_t changed = 0;

  bool operator==(const Stamp&) const = default;
};

// Of a link itself.
Stamp stamp_of(const std::string& path);

// File times tick coarsely, so a write in the same tick would not show. This dates the file back.
Stamp settled_stamp(const std::string& path, int seconds_back = 1);

}  // namespace hame
