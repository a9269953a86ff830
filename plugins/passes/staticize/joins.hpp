// Where an arm of a branch ends: at the first call that the other arms go on to make as well.
#pragma once

#include "draft.hpp"

namespace hame::staticize {

// How many calls ahead anything looks, so that learning a long episode takes linear time.
inline constexpr uint32_t lookahead = 1024;

// Whether the call at `at` is of the tool that has just failed. Nothing is cut between the two.
bool is_retry(const Draft& draft, uint32_t at);

// The share of `others` that go on to call `arm`'s next tool.
double sharedness(const Draft& draft, const Walks& arm, const Walks& others);

// Where each walk of the arm joins the others. It keeps at least `own_calls` calls.
std::vector<uint32_t> join_points(const Draft& draft, const Walks& arm, const Walks& others,
                                  uint32_t own_calls);

}  // namespace hame::staticize
