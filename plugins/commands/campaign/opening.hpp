// What comes before the first attempt: the files, the setup session, and the start's score.
#pragma once

#include "lane.hpp"

namespace hame::campaign {

// Copies in the repository, the evaluator and the data, unless that is done.
void furnish(Campaign& campaign);

// Does what the journal lacks of the rest.
void open_campaign(Lane& lane);

}  // namespace hame::campaign
