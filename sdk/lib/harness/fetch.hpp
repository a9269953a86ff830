// Fetches with the git program, so that the user's credential helpers and SSH settings apply.
#pragma once

#include <hame/harness/store.hpp>

namespace hame {

// Leaves the files of the revision in `checkout`, and git's own in `repository`.
FetchedHarness fetch_revision(const GitReference& reference, const fs::path& repository,
                              const fs::path& checkout);

}  // namespace hame
