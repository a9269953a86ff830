// The starting repository: the user's files as they are on disk, as one commit with no history.
#pragma once

#include <hame/journal/launch.hpp>
#include <hame/journal/layout.hpp>

namespace hame::campaign {

// Whether the path, from the top of a checkout, is the engine's or a host's and never in a commit.
bool is_staged(const std::string& path);

// Throws if the repository tracks such a path.
void expect_no_staged_paths(const Launch& launch, const Layout& layout);

// Makes the campaign's repository, and returns the commit.
std::string commit_start(const Launch& launch, const Layout& layout);

}  // namespace hame::campaign
