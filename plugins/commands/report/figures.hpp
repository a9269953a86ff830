// The two pictures of a report.
#pragma once

#include <hame/journal/state.hpp>
#include <hame/page/html.hpp>

namespace hame::campaign {

Html draw_chart(const State& state);

// One row for each attempt, under its parent.
Html draw_tree(const State& state);

// The attempt's branch, state and score.
Html draw_label(const State& state, const Attempt& attempt);

}  // namespace hame::campaign
