// What can be learned from a session that is over, given its folder. Any thread.
#pragma once

#include <hame/session/record.hpp>

namespace hame {

// What it used in a run that Hame did not live to record, as far as its stream shows.
Usage unrecorded_usage(const Services& services, const Agent& agent, const fs::path& folder);

// From the host's own transcript, or else just the prompt and the answer. The first episode is the
// session's, and has no name; any others are its delegates'. None once the home is discarded.
std::vector<EventBatch> session_episodes(const Services& services, const Agent& agent,
                                         const fs::path& folder, const Variables& secrets);

// It can then no longer be continued.
void discard_home(const Services& services, const fs::path& folder);

}  // namespace hame
