// A package's files, before anything is made of them.
#pragma once

#include <hame/archive/zip.hpp>
#include <hame/base/file.hpp>

namespace hame {

inline constexpr const char* manifest_entry = "manifest.json";
inline constexpr const char* behavior_entry = "behavior.json";
inline constexpr const char* signature_entry = "signature.json";

inline constexpr ArchiveLimits package_limits{size_t{256} << 20, 10'000, 250};

// Of an archive or a folder. Throws, naming it, if it is past a limit.
Entries read_entries(const fs::path& path);

// As the manifest has it.
std::string digest_of(std::string_view bytes);

// The manifest has every other entry's digest, so a signature of it covers them all.
std::string signed_text(const Entries& entries);

}  // namespace hame
