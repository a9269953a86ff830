// The lines of a harness's check.
#pragma once

#include <hame/harness/needs.hpp>

namespace hame {

// Each starts with its indent and its level, and is safe to show.
std::string report_line(const Finding& finding);
std::string report_line(const Need& need);

// "trading 0.1.0 (3f9c1a2b7e40) from /home/me/harnesses/trading"
std::string describe(const HarnessIdentity& identity);

// A line each for the files that were added, changed and removed.
std::string list_differences(const FileDigests& before, const FileDigests& now);

// Throws, with each line, if the harness fails its check or one of the modules has an unmet need.
// Returns the needs of the other modules.
std::vector<Need> expect_ready(const Harness& harness, const std::vector<std::string>& modules);

}  // namespace hame
