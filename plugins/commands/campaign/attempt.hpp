// One attempt: an idea, its implementation, its score, its verdict and its judgment.
#pragma once

#include "lane.hpp"

namespace hame::campaign {

// Goes on from whatever the journal has of it, until it has ended.
void run_attempt(Lane& lane, const Attempt& attempt);

}  // namespace hame::campaign
