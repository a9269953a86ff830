// The brief: what a campaign is for, as its user wrote it.
#pragma once

#include <hame/journal/launch.hpp>

namespace hame::campaign {

struct BriefFile {
  Brief brief;
  Budget budget;
  std::string harness;
  std::vector<std::string> experience;
};

// Every refusal names the file and the line.
BriefFile read_brief(const fs::path& path);

// True if the way from Baseline to Target is up. Nothing unless both plainly start with numbers
// that can be compared, and that differ.
std::optional<bool> direction_of(const Brief& brief);

}  // namespace hame::campaign
