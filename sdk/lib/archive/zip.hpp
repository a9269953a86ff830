// ZIP archives in memory.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace hame {

// Each entry's bytes, by name.
using Entries = std::map<std::string, std::string>;

// The same entries always give the same bytes.
std::string zip(const Entries& entries);

// Throws if the archive is damaged, repeats a name, or unpacks to more than `most_bytes`.
Entries unzip(std::string_view archive, size_t most_bytes);

}  // namespace hame
