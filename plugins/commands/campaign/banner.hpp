// What `hame build` says before and after its work.
#pragma once

#include "campaign.hpp"

namespace hame::campaign {

void print_launch(const Campaign& campaign);

// Returns the exit code.
int print_ending(const Campaign& campaign, bool json);

}  // namespace hame::campaign
