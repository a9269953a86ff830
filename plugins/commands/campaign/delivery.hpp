// Chooses what the campaign delivers, by fresh measurements, and checks it out at the root.
#pragma once

#include "lane.hpp"

namespace hame::campaign {

Solution deliver(Lane& lane);

}  // namespace hame::campaign
