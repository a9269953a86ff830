// ZIP archives in memory.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace hame {

// Each entry's bytes, by name.
using Entries = std::map<std::string, std::string>;

// The same entries always give the same bytes.
std::string zip(const Entries& entries);

struct ArchiveLimits {
  size_t bytes;  // unpacked
  size_t entries;
  size_t ratio = SIZE_MAX;  // of an entry over 1 MiB, to its packed size
};

// Throws, before it unpacks anything, if the archive is past a limit, repeats a name, or has one
// that would leave its folder; or if it is damaged.
Entries unzip(std::string_view archive, const ArchiveLimits& limits);

}  // namespace hame
