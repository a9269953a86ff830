// Runs a campaign from wherever its journal ends, until it is finished or has to stop.
#pragma once

#include "campaign.hpp"

namespace hame::campaign {

// However it ends, the journal says why. An error is then thrown on.
void run_campaign(Campaign& campaign);

}  // namespace hame::campaign
