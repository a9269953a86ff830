// Which episodes are not independent of one another.
#pragma once

#include <hame/artifacts.hpp>

namespace hame {

// A number for each of the episodes, counted from 0. Those of one `task` share theirs. With no
// task, so do those about one customer: their first calls have an id in common, or they have one
// request.
std::vector<uint32_t> number_tasks(const Corpus& corpus, std::span<const uint32_t> episodes);

// Takes up to `most` episodes out of `pool`, evenly over it and in their order; fewer if they are
// long.
std::vector<uint32_t> take_sample(std::vector<uint32_t>& pool, size_t most, const Corpus& corpus);

}  // namespace hame
