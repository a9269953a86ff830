// The files that every new harness starts with.
#pragma once

#include <hame/harness/harness.hpp>

namespace hame {

// Refuses a folder that is there, unless it is empty.
void expect_free(const fs::path& folder);

// The implementation module gets `parts`.
void write_scaffold(const fs::path& folder, const HarnessIdentity& identity,
                    const std::string& description, const Module& parts);

}  // namespace hame
