// The only source of a score: the engine's own run of the evaluator, on a clean checkout.
#pragma once

#include "lane.hpp"
#include "noise.hpp"

namespace hame::campaign {

// The attempt's runs in that series, to which the lane adds.
Series series_of(Lane& lane, const Attempt& attempt, const std::string& name);

}  // namespace hame::campaign
