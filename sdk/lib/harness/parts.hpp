// The readers of a harness's parts. Each reports what is wrong, and goes on.
#pragma once

#include <hame/harness/harness.hpp>
#include <hame/harness/source_file.hpp>

namespace hame {

inline constexpr std::string_view root_reference = "${PLUGIN_ROOT}";

// What git, Python, Hame and its user keep in a folder, and is no part of a harness.
bool is_litter(const fs::path& name);

// Lists and hashes the files. It reports links that leave the folder.
FileDigests list_files(const fs::path& root, Findings& findings);
std::string hash_of(const FileDigests& files);

// Up to 64 lower-case letters, digits and dashes.
bool is_plain_name(std::string_view name);

Skill read_skill(const SourceFile& file, const std::string& name);
Delegate read_delegate(const SourceFile& file, const std::string& name);
std::vector<Hook> read_hooks(const SourceFile& file, const std::string& name);
void read_servers(const SourceFile& file, Harness& harness);
// False if it does not even parse.
bool read_manifest(Harness& harness);

// The words of a shell command, without their quotes. Operators end a word, and are dropped.
std::vector<std::string> shell_words(std::string_view command);

// Reports each `${PLUGIN_ROOT}/path` in one word that is not there.
void check_root_paths(const SourceFile& file, int line, std::string_view word);

// Reports a key or password in `text`, which is the value of `name` if there is one.
void check_no_credential(const SourceFile& file, int line, const std::string& name,
                         std::string_view text);

}  // namespace hame
